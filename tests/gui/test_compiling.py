"""The bottom line says what is being compiled."""

from gadesk.core.compiling import announced


def test_the_notice_lasts_as_long_as_the_compiling(user):
    message = user.window.statusBar().message
    usual = message.text()
    with announced("gadesk.operators.crossover.points"):
        user.wait(lambda: "Compiling crossover." in message.text())
    user.wait(lambda: message.text() == usual)
