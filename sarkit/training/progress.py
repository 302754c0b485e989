"""What a stage shows and keeps while it trains: a bar, its metrics, warnings, and which checkpoints are whole."""

import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm
from transformers import TrainerCallback

from sarkit.files import to_json, write_lines
from sarkit.training.monitor import warning_signs
from sarkit.training.runs import WHOLE

SECONDS_BETWEEN_UPDATES = 30  # papermill's log gives each update a line


class Progress(TrainerCallback):  # type: ignore[misc]
    def __init__(self, folder: Path, samples: Sequence[Mapping[str, Any]]) -> None:
        self.folder, self.samples, self.warned = folder, samples, set[str]()

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        steps = {"initial": state.global_step, "total": state.max_steps}
        self.bar = tqdm(desc=self.folder.name, unit="step", mininterval=SECONDS_BETWEEN_UPDATES, miniters=1, **steps)

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self.began = time.perf_counter()

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if "loss" not in (latest := state.log_history[-1]):
            return
        latest["seconds"] = round(time.perf_counter() - self.began, 2)
        if args.device.type == "cuda":
            latest["gpu_gigabytes"] = round(torch.cuda.max_memory_reserved() / 2**30, 2)  # the most so far
        steps = [row for row in state.log_history if "loss" in row]
        write_lines(self.folder / "metrics.jsonl", map(to_json, steps))
        shown = next(name for name in ("rewards/score", "reward", "loss") if name in latest)
        self.bar.set_postfix_str(f"{shown.removeprefix('rewards/')} {latest[shown]:.3f}", refresh=False)
        self.bar.update()
        samples = [sample for sample in self.samples if sample["stage"] == self.folder.name]
        for kind, text in warning_signs(steps, samples, whole_drafts=self.folder.name != "verdict"):
            if kind not in self.warned:
                self.warned.add(kind)
                self.bar.write(f"WARNING at step {state.global_step}: {text}", file=sys.stderr)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        (self.folder / f"checkpoint-{state.global_step}" / WHOLE).touch()

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.bar.close()
