"""Hardware that the stack cannot use, on a torch that only reports."""

import os
import sys
import tomllib
from types import SimpleNamespace

import pytest

from reward import InputError
from sarkit.training import machine
from sarkit.training.profiles import choose_settings


@pytest.mark.parametrize(
    ("system", "driver", "capability", "said"),
    [
        ("Linux", None, None, "Change runtime type"),
        ("Linux", "nvidia-smi", None, "driver 580"),
        ("Linux", "nvidia-smi", (7, 0), "Tesla is older than a T4"),
        ("Darwin", None, None, "Apple"),
        ("Linux", "nvidia-smi", (7, 5), ""),
    ],
)
def test_it_says_why_and_falls_back_to_the_cpu(monkeypatch, capsys, system, driver, capability, said):
    cuda = SimpleNamespace(
        is_available=lambda: bool(capability),
        get_device_capability=lambda _: capability,
        get_device_name=lambda _: "Tesla",
        get_device_properties=lambda _: SimpleNamespace(total_memory=15 * 2**30),
    )
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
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
    left_out = {pin.partition("==")[0] for pin in pins - set(extra)}
    assert left_out == {"jupytext", "papermill", "pytest", "ipykernel", "ipywidgets", "jupyterlab"}
