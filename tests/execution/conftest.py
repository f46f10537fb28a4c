import contextlib
import time

import psutil
import pytest


@pytest.fixture
def wait_for():
    """Polls a condition until it holds, and gives its value."""

    def wait_for(condition):
        deadline = time.monotonic() + 90
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        return found

    return wait_for


@pytest.fixture
def is_running():
    """Whether a process lives. A zombie does not."""

    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    return is_running
