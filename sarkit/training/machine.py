"""The libraries and hardware at hand."""

import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata

from reward.case import InputError

STACK = ("sar-reward", "unsloth", "trl", "transformers", "peft", "torch")
INSTALL = 'install the training stack with `make setup`, or `pip install ".[train]"` in the project\'s folder'
OLDEST_GPU = (7, 5)  # the compute capability of a T4
ON_THE_CPU = "This runs on the CPU, with a very small model."


def versions() -> dict[str, str]:
    try:
        return {name: metadata.version(name) for name in STACK}
    except metadata.PackageNotFoundError as error:
        raise InputError(f"{error.name} is not installed; {INSTALL}") from None


def obstacle() -> str:
    """Why no GPU can be used here, or nothing if one can."""
    versions()
    import torch

    if platform.system() == "Darwin":
        return "NO GPU FOUND: Unsloth has no GRPO on Apple's GPUs."
    if not torch.cuda.is_available():
        if not shutil.which("nvidia-smi"):
            return "NO GPU FOUND. In Colab: Runtime > Change runtime type > T4 GPU."
        driver = torch.version.cuda and f"NVIDIA's driver for CUDA {torch.version.cuda}; `nvidia-smi` shows yours"
        return f"NO GPU FOUND that torch can use: it needs {driver or 'its CUDA build, and this one is for CPUs'}."
    if torch.cuda.get_device_capability(0) < OLDEST_GPU:
        return f"NO GPU FOUND that torch can use: {torch.cuda.get_device_name(0)} is older than a T4 or an RTX 20."
    return ""


def gpu_gigabytes() -> float:
    """The memory of the first GPU, or 0 without one that can be used."""
    if os.environ.get("UNSLOTH_FORCE_CPU") == "1" or obstacle():
        return 0.0
    import torch

    return float(torch.cuda.get_device_properties(0).total_memory / 2**30)


def use_the_cpu() -> None:
    """Call it before importing unsloth, which otherwise raises on an old driver, and takes MLX on Apple Silicon."""
    os.environ["UNSLOTH_FORCE_CPU"] = "1"
    os.environ["UNSLOTH_FORCE_GPU_PATH"] = "1"  # despite its name, this only turns MLX off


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
