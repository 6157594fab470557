import os
import struct
import sys
from concurrent.futures import BrokenExecutor

import pytest

from gadesk.evaluation.processes import start_processes


@pytest.mark.skipif(sys.platform == "win32", reason="Windows's pipes carry whole messages")
def test_a_worker_that_dies_halfway_through_a_result_breaks_the_pool():
    def die_while_sending():
        frame = sys._getframe()
        while "result_queue" not in frame.f_locals:
            frame = frame.f_back
        os.write(frame.f_locals["result_queue"]._writer.fileno(), struct.pack("!i", 50_000) + b"half")
        os._exit(1)

    executor = start_processes(2, os.getpid)
    with pytest.raises(BrokenExecutor):
        executor.submit(die_while_sending).result(60)
    executor.shutdown(kill_workers=True)
