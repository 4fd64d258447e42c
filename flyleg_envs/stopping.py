"""Let work reach a point where it is saved, before a signal stops it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Ctrl-C, `kill`, a closed terminal, and the warnings that schedulers give before a time limit.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGXCPU")


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Within this block, a signal to stop is only added to the list that it yields.

    Afterwards the program's own handler gets it, if it has one: submitit's requeues the job.
    """
    numbers = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    caught: list[int] = []
    before = {number: signal.getsignal(number) for number in numbers}
    for number, handler in before.items():
        if not (number.name == "SIGHUP" and handler == signal.SIG_IGN):  # as under `nohup`
            signal.signal(number, lambda sent, _: caught.append(sent))
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    for number, handler in before.items():
        if number in caught and callable(handler) and handler is not signal.default_int_handler:
            signal.raise_signal(number)
