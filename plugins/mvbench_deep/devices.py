"""Which device a process trains on."""

import functools
import itertools
import os
import socket

import platformdirs
import torch
from filelock import FileLock, Timeout

from mvbench import Unsuitable

_held: list[object] = []


def gpu_count() -> int:
    """The number of CUDA GPUs."""
    return torch.cuda.device_count() if torch.cuda.is_available() else 0


def choose_device(name: str) -> torch.device:
    """The processes of one machine take its GPUs in turn, whichever run or cluster started them."""
    gpus = 0 if name == "cpu" else gpu_count()
    if not gpus and name in ("cpu", "auto"):
        return torch.device("cpu")
    if not gpus:
        raise Unsuitable(f"device is '{name}', but PyTorch finds no CUDA GPU. Use 'auto' or 'cpu'.")
    if name in ("cuda", "auto"):
        return torch.device("cuda", _place() % gpus if gpus > 1 else 0)
    number = int(name.removeprefix("cuda:"))
    if number >= gpus:
        raise Unsuitable(f"device is '{name}', but the last GPU is 'cuda:{gpus - 1}'.")
    return torch.device("cuda", number)


@functools.cache
def _place() -> int:
    """The least number that no other living process holds, by a lock that ends with this one."""
    folder = platformdirs.user_cache_path("mvbench")
    for place in itertools.count():
        try:
            lock = FileLock(folder / f"gpu-{socket.gethostname()}-{place}.lock", thread_local=False)
            _held.append(lock.acquire(timeout=0))
        except Timeout:
            continue
        except (OSError, NotImplementedError):  # Without locks the spread is left to chance.
            return os.getpid()
        break
    return place
