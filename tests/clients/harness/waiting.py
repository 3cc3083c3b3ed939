"""Waiting for a condition. Deadlines are long, since only a failing test ever meets one."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

DEADLINE = float(os.environ.get("CARRY_CLIENTS_DEADLINE") or 240)


def within(seconds: float, probe: Callable[[], T | None]) -> T | None:
    """The first true value that `probe` gives, or None after `seconds`."""
    end = time.monotonic() + seconds
    while not (value := probe()):
        if time.monotonic() > end:
            return None
        time.sleep(0.2)
    return value


def wait_until(what: str, probe: Callable[[], T | None]) -> T:
    """The first true value that `probe` gives. Fails the test at the deadline."""
    value = within(DEADLINE, probe)
    if value is None:
        raise AssertionError(f"gave up after {DEADLINE:.0f} s waiting for {what}")
    return value
