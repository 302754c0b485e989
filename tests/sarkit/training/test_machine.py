"""Hardware that the stack cannot use, on a torch that only reports."""

import os
import sys
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from reward import InputError
from sarkit.training import machine
from sarkit.training.profiles import choose_settings


@pytest.mark.parametrize(
    ("system", "driver", "build", "capability", "said"),
    [
        ("Linux", None, "13.0", None, "Change runtime type"),
        ("Linux", "nvidia-smi", "13.0", None, "driver for CUDA 13.0"),
        ("Linux", "nvidia-smi", "12.8", None, "driver for CUDA 12.8"),
        ("Linux", "nvidia-smi", None, None, "its CUDA build"),
        ("Linux", "nvidia-smi", "13.0", (7, 0), "Tesla is older than a T4"),
        ("Darwin", None, None, None, "Apple"),
        ("Linux", "nvidia-smi", "12.8", (7, 5), ""),
    ],
)
def test_it_says_why_and_falls_back_to_the_cpu(monkeypatch, capsys, system, driver, build, capability, said):
    cuda = SimpleNamespace(
        is_available=lambda: bool(capability),
        get_device_capability=lambda _: capability,
        get_device_name=lambda _: "Tesla",
        get_device_properties=lambda _: SimpleNamespace(total_memory=15 * 2**30),
    )
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda, version=SimpleNamespace(cuda=build)))
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(machine, "versions", dict)
    monkeypatch.setattr(machine.platform, "system", lambda: system)
    monkeypatch.setattr(machine.shutil, "which", lambda _: driver)
    assert choose_settings(cpu_bf16=False).profile == ("cpu" if said else "t4")
    assert said in capsys.readouterr().err
    assert ({"UNSLOTH_FORCE_CPU", "UNSLOTH_FORCE_GPU_PATH"} == set(os.environ)) == bool(said)
    if said:
        with pytest.raises(InputError, match=said):
            choose_settings("t4")


def test_the_train_extra_has_the_stacks_pins_and_no_kernel(root):
    extra = tomllib.loads((root / "pyproject.toml").read_text())["project"]["optional-dependencies"]["train"]
    pins = {line for line in (root / "requirements.txt").read_text().splitlines() if not line.startswith("#")}
    others = dict(pin.split("==") for pin in pins - set(extra))
    assert others.keys() == {"torch", "jupytext", "papermill", "pytest", "ipykernel", "ipywidgets", "jupyterlab"}
    (torch,) = (need.specifier for need in map(Requirement, extra) if need.name == "torch")
    assert others["torch"] in torch and "2.11.0+cu128" in torch  # the second is Colab's
