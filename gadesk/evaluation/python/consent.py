"""Which scripts and commands the user has agreed to run, for as long as this process lives."""

from gadesk.core.errors import InputError
from gadesk.core.text import counted, shorten
from gadesk.evaluation.program.command import Command, join_command
from gadesk.evaluation.python.script import Script

Runnable = Script | Command
_allowed: set[Runnable] = set()


class PermissionWanted(InputError):
    def __init__(self, script: Runnable) -> None:
        advice = "if you trust it, pass --allow-code (allow_code=True) to run it"
        if isinstance(script, Command):
            super().__init__(f"runs the program `{join_command(script.words)}`; {advice}", "problem.command")
        else:
            super().__init__(f"is Python code; {advice}", script.path.name)
        self.script = script


def question_about(script: Runnable) -> str:
    if isinstance(script, Command):
        return f"Run this command?\n\n{shorten(join_command(script.words), 600)}"
    modules = f" and the {counted(len(script.modules), 'module')} that it imports" if script.modules else ""
    return f"Run the Python code in {script.path.name}{modules}?"


def allow_script(script: Runnable) -> None:
    _allowed.add(script)


def is_allowed(script: Runnable) -> bool:
    return script in _allowed
