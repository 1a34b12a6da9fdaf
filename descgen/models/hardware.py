"""What the models may run on: how many threads, and whether a GPU."""

import ctypes
import os
import sys
from functools import cache

# Left free on a GPU, for activations.
_WORKING_BYTES = 2**30
_ENCODER_BYTES = 2**30


@cache
def threads() -> int:
    """`OMP_NUM_THREADS`, or else the cores that a container's limit and the affinity mask leave."""
    from joblib import cpu_count

    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) else int(cpu_count())


def limit_threads() -> None:
    """Libraries size their pools by the host's cores, and a container is throttled for using them all."""
    if threads() < (os.cpu_count() or 1):
        from threadpoolctl import threadpool_limits

        os.environ.setdefault("RAYON_NUM_THREADS", str(threads()))  # the tokenizers'
        threadpool_limits(threads(), user_api="blas")
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(min(threads(), torch.get_num_threads()))


@cache
def has_gpu() -> bool:
    """Looks for the driver first, so that a worker without one never imports torch."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def gpu_has_room(size: int = _ENCODER_BYTES) -> bool:
    """For weights of so many bytes. A model that does not fit still runs on the CPU."""
    if not has_gpu():
        return False
    import torch

    try:
        return torch.cuda.mem_get_info()[0] > size + _WORKING_BYTES
    except RuntimeError:  # another program has all of it
        return False
