"""The bottom line says that code is being compiled."""

from gadesk.core.compiling import announced


def test_the_notice_lasts_as_long_as_the_compiling(user):
    message = user.window.statusBar().message
    usual = message.text()
    with announced():
        user.wait(lambda: "Preparing the code for this problem." in message.text())
    user.wait(lambda: message.text() == usual)
