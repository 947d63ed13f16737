"""Keeps the main thread free for Ctrl-C, which neither a compiler nor a kernel looks for.

A call is first tried with its stop flag already set. A short one never looks at the flag, and so
pays nothing. One that would compile or take long gives up at once, and starts again on a thread
of its own, for which the main thread waits.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

STOP_AT_ONCE = bytearray(b"\x01")
WAKE_SECONDS = 0.05  # a signal that lands on another thread does not end a wait

Call = Callable[[bytearray | None], Any]


def run_long(call: Call, *, may_abandon: bool) -> Any:
    """Give what `call(stop)` gives, or raise what a signal handler raises meanwhile.

    The call is then told to stop. With `may_abandon`, nobody will see what it writes, so it is left
    to finish its compile alone.
    """
    if threading.current_thread() is not threading.main_thread():
        return call(None)
    stop = bytearray(1)
    results: list[Any] = []
    errors: list[BaseException] = []
    done = threading.Event()

    def work() -> None:
        try:
            results.append(call(stop))
        except BaseException as error:
            errors.append(error)
        finally:
            done.set()

    # It is no daemon: a process that exits in the middle of a compile may crash.
    thread = threading.Thread(target=work, name="stencl", daemon=False)
    try:
        try:
            thread.start()
        except RuntimeError:  # there are no more threads, or Python is shutting down
            return call(None)
        while not done.wait(WAKE_SECONDS):
            pass
        thread.join()
    except BaseException:
        stop[0] = 1
        if not may_abandon and thread.is_alive():
            done.wait()
        raise
    if errors:
        raise errors.pop()
    return results[0]
