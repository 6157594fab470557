"""Which scripts the user has agreed to run, for as long as this process lives."""

from gadesk.core.errors import InputError
from gadesk.evaluation.python.script import Script

_allowed: set[Script] = set()


class PermissionWanted(InputError):
    def __init__(self, script: Script) -> None:
        cause = "is Python code; if you trust it, pass --allow-code (allow_code=True) to run it"
        super().__init__(cause, script.path.name)
        self.script = script


def allow_script(script: Script) -> None:
    _allowed.add(script)


def is_allowed(script: Script) -> bool:
    return script in _allowed
