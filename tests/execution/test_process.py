import contextlib
import os
import queue
import sys
import time
from types import SimpleNamespace

import pytest

from mvbench import clock
from mvbench.execution import pool
from mvbench.execution.process import Process, ProcessEnded


def test_a_process_that_grows_by_the_size_of_a_compiler_is_kept():
    def grow():
        os.ballast = b"x" * 400_000_000
        time.sleep(1.1)  # loky looks at the memory once a second.

    process = Process()
    try:
        first = process.call(os.getpid)
        process.call(grow)
        assert process.call(os.getpid) == first
    finally:
        process.close()


def test_a_process_prints_through_streams_of_its_own(tmp_path):
    """On Windows, those that it inherits belong to the console."""

    def speak():
        print("≈", flush=True)
        return sys.stdout is sys.__stdout__ or sys.stderr is sys.__stderr__

    process = Process(tmp_path / "log")
    try:
        assert not process.call(speak)
    finally:
        process.close()
    assert (tmp_path / "log").read_text(encoding="utf-8") == "≈\n"


def test_the_pool_never_waits_without_a_time_out():
    """On Windows, Ctrl-C would not end such a wait."""
    waits = []

    def get(timeout):
        waits.append(timeout)
        if len(waits) < 3:
            raise queue.Empty
        return "done"

    assert pool._next_from(SimpleNamespace(get=get)) == "done"
    assert max(waits) < 1


def test_compiling_is_told_and_does_not_count_toward_the_time_limit(caplog):
    def work(compiling, fitting):
        began = clock.wall_clock()
        with clock.stopped():
            time.sleep(compiling)
        time.sleep(fitting)
        return clock.wall_clock() - began

    with contextlib.closing(Process()) as process, caplog.at_level("INFO"):
        process.call(os.getpid)
        assert process.call(work, 3, 0, timeout=2) < 2
        assert "Compiling" in caplog.text
        with pytest.raises(ProcessEnded, match="limit"):
            process.call(work, 0, 2.5, timeout=0.5)
