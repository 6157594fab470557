"""Stopping a generation that may never end. It is dropped, and made again when the run goes on."""

import threading

asked = threading.Event()
"""Set by whoever wants the run's attention now, and cleared by whoever gives it."""


class Interrupted(Exception):
    pass
