"""Keeps the processes that gadesk starts from outliving it."""

import os
import threading
import time


def end_with_parent(owner: int | None = None) -> None:
    """If gadesk is killed, this process ends too, even in an endless loop.

    `owner` is gadesk's process number, for where a launcher may stand between the two.
    """

    def watch(parent: int) -> None:
        import psutil

        # Windows gives an orphan no new parent.
        while os.getppid() == parent and psutil.pid_exists(owner or parent):
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()
