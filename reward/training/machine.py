"""The libraries and hardware at hand."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from reward.case import InputError

STACK = ("sar-reward", "unsloth", "trl", "transformers", "peft", "torch")
INSTALL = 'install the training stack with `make setup`, or `pip install ".[train]"` in the project\'s folder'
NO_GPU = (
    "NO GPU FOUND: this runs on the CPU, with a very small model. In Colab: Runtime > Change runtime type > T4 GPU."
)


def versions() -> dict[str, str]:
    try:
        return {name: metadata.version(name) for name in STACK}
    except metadata.PackageNotFoundError as error:
        raise InputError(f"{error.name} is not installed; {INSTALL}") from None


def gpu_gigabytes() -> float:
    """The memory of the first GPU, or 0 without one."""
    versions()
    import torch

    if os.environ.get("UNSLOTH_FORCE_CPU") == "1" or not torch.cuda.is_available():
        return 0.0
    return float(torch.cuda.get_device_properties(0).total_memory / 2**30)


def bf16_is_faster() -> bool:
    """True on AMD's CPUs since Zen 4. On others, bfloat16 can be slower than float32."""
    import torch

    has = torch.cpu.get_capabilities()
    return bool(has.get("avx512_bf16") and has.get("sse4a"))  # only AMD has SSE4a


@contextmanager
def mend(advice: str) -> Iterator[None]:
    """Raise a library's failure again, with what to do about it."""
    try:
        yield
    except Exception as error:
        raise RuntimeError(f"{type(error).__name__}: {error}\n\nTo mend it: {advice}") from error
