"""A run's folder: what it records, and how a killed run goes on from its last checkpoint."""

import datetime as dt
import hashlib
import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reward.case import Case, InputError
from reward.files import read_text, validated
from reward.rubric import load_rubric
from reward.rubric.trainers import Scored
from sarkit.datasets.old_prompts import first_prompt, second_prompt
from sarkit.datasets.prompts import PROMPT_VERSION, Messages, Task, build_prompt, training_rows
from sarkit.files import append_lines, load_drafts, to_json, write_drafts, write_lines
from sarkit.notebook import runs_folder
from sarkit.training import machine
from sarkit.training.profiles import Settings

FORMAT = 1
FINISHED = "this run is finished, and is never overwritten"
WHOLE = "whole"  # a file that marks a checkpoint as fully written
STAGES = ("decision", "sft", "grpo", "verdict")
UNRECORDED = {"verdict_steps": 0, "credit": "plain", "teacher": "careful"}  # what held for a run that lacks these


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, path = folder, folder / "run.json"
        if not path.is_file():
            raise InputError(f"{folder}: not a run, since it has no run.json; `make run` leaves one at runs/latest")
        try:
            self.record: dict[str, Any] = json.loads(read_text(path))
            version, settings = self.record["format"], UNRECORDED | self.record["settings"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path}: damaged; restore it, or start a new run") from None
        if version != FORMAT:
            raise InputError(f"{path}: has format {version}, and this release reads {FORMAT}; upgrade sar-reward")
        self.settings = validated(Settings, settings, str(path))
        self.samples = [{"stage": "grpo", **sample} for sample in self._read("samples.jsonl")]
        self._stage = "grpo"
        self._lock: Any = None

    @classmethod
    def start(
        cls, settings: Settings, train: Sequence[Case], held_out: Sequence[Case], folder: str | Path | None = None
    ) -> "Run":
        """Begin a run or go on with one. The default folder is `runs/latest` if that is this run, or a new one."""
        rubric = load_rubric(settings.rubric)
        rows = training_rows([*train, *held_out], settings.task, other_rows=settings.other_rows)
        record = {
            "format": FORMAT,
            "prompt": PROMPT_VERSION,
            "settings": settings.model_dump(),
            "rubric": f"{rubric.name} {rubric.version}",
            "data_hash": hashlib.sha256("\n".join(map(to_json, rows)).encode()).hexdigest(),
            "versions": machine.versions(),
            "finished": False,
        }
        path = Path(folder) if folder else cls._default_folder(record)
        if not (path / "run.json").exists():
            if path.exists() and (path.is_file() or any(not p.name.startswith(".") for p in path.iterdir())):
                raise InputError(f"{path}: holds other files; give run_dir a new or empty folder")
            write_lines(path / "run.json", [json.dumps(record, indent=2)])
        run = cls(path)
        if obstacle := run._obstacle(record):
            raise InputError(f"{path}: {obstacle}; give run_dir a new folder")
        run._lock = FileLock(str(path.resolve() / ".lock"), is_singleton=True)
        try:
            run._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"{path}: another process is training this run; wait, or use another run_dir") from None
        write_lines(path / "held_out" / "cases.jsonl", (case.to_json() for case in held_out))
        if not folder:
            with suppress(OSError):  # some drives have no links
                link = path.with_name(".latest")
                link.unlink(missing_ok=True)
                link.symlink_to(path.name, target_is_directory=True)
                link.replace(path.with_name("latest"))
        return run

    @classmethod
    def _default_folder(cls, record: dict[str, Any]) -> Path:
        latest = runs_folder() / "latest"
        if (latest / "run.json").exists() and not (run := cls(latest.resolve())).record["finished"]:
            if not (obstacle := run._obstacle(record)):
                return run.folder
            print(f"Not resuming {run.folder}: {obstacle}. Starting a new run.", file=sys.stderr)
        stamp = dt.datetime.now().strftime("%Y%m%d-%H%M%S-%f")[:-3]
        return runs_folder() / f"{stamp}-{record['settings']['profile']}"

    def _obstacle(self, record: dict[str, Any]) -> str:
        if self.record["finished"]:
            return FINISHED
        old = self.settings.model_dump() | {key: self.record[key] for key in ("rubric", "data_hash")}
        new = record["settings"] | {key: record[key] for key in ("rubric", "data_hash")}
        changed = [f"{key} was {old[key]!r} and is now {new[key]!r}" for key in new if old[key] != new[key]]
        return f"this run began with other data or settings ({', '.join(changed)})" if changed else ""

    def _read(self, name: str) -> list[dict[str, Any]]:
        """A kill can cut the last line short, so only lines that have their end are read."""
        path = self.folder / name
        lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    @property
    def prompt_version(self) -> int:
        """A record that names none is of version 1."""
        return int(self.record.get("prompt", 1))

    def prompt(self, case: Case, task: Task) -> Messages:
        """In the form that this run was trained on."""
        if self.prompt_version == 1:
            return first_prompt(case, task)
        build = second_prompt if self.prompt_version == 2 else build_prompt
        return build(case, task, other_rows=self.settings.other_rows)

    def metrics(self, stage: str) -> list[dict[str, Any]]:
        """What the trainer logged at each step of one of the `STAGES`, with the step's `seconds`."""
        return self._read(f"{stage}/metrics.jsonl")

    @property
    def adapter(self) -> Path:
        if not self.record["finished"]:
            raise InputError(f"{self.folder}: this run is not finished; start it again, and it resumes")
        return self.folder / "adapter"

    def drafts(self, stage: str, cases: Sequence[Case], texts: Iterable[str]) -> list[str]:
        """A stage's held-out drafts. `texts` is read once, since a resumed run no longer has that stage's weights."""
        path = self.folder / "held_out" / f"{stage}.jsonl"
        if not path.exists():
            write_drafts(path, cases, texts)
        return [draft.text for draft in load_drafts(path)]

    def observe(self, scored: list[Scored], step: int) -> None:
        """Keep a step's sampled drafts; for `trl_reward(observe=...)`."""
        known = len(self.samples)
        for case, text, result in scored:
            self.samples.append(
                {
                    "id": f"sample-{len(self.samples) + 1}",
                    "case_id": case.id,
                    "stage": self._stage,
                    "step": step,
                    "reward": result.total,
                    "decision": result.decision if result.decided else "none",
                    "wanted": "file" if case.label().suspicious else "clear",
                    "text": text,
                }
            )
        append_lines(self.folder / "samples.jsonl", map(to_json, self.samples[known:]))

    def last_checkpoint(self, stage: str) -> Path | None:
        """The newest whole checkpoint. One that a kill cut short is removed."""
        whole = []
        for checkpoint in (self.folder / stage).glob("checkpoint-*"):
            if (checkpoint / WHOLE).exists():
                whole.append(checkpoint)
            else:
                shutil.rmtree(checkpoint)
        return max(whole, key=_step_of, default=None)

    def train(self, trainer: Any) -> None:
        """`trainer.train()`, from the last checkpoint of its stage, with metrics kept and warnings given."""
        from transformers import PrinterCallback

        from sarkit.training.progress import Progress

        self._must_be_open()
        stage = self._stage = Path(trainer.args.output_dir).name
        checkpoint = self.last_checkpoint(stage)
        done = _step_of(checkpoint) if checkpoint else 0
        self.samples = [sample for sample in self.samples if sample["stage"] != stage or sample["step"] <= done]
        write_lines(self.folder / "samples.jsonl", map(to_json, self.samples))
        if checkpoint:
            print(f"{stage}: going on from step {done} of {trainer.args.max_steps}")
            load_lora(trainer.model, str(checkpoint))  # beside TRL's `ref` adapter, transformers would skip these
        if done < trainer.args.max_steps:
            trainer.remove_callback(PrinterCallback)
            trainer.add_callback(Progress(self.folder / stage, self.samples))
            trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        if "ref" in trainer.model.peft_config:  # the KL term's copy of the weights; the next stage makes its own
            trainer.model.delete_adapter("ref")

    def finish(self, model: Any, tokenizer: Any, scores: dict[str, Any]) -> None:
        """Save the adapter and the held-out scores. The run counts as finished only once all is on disk."""
        self._must_be_open()
        model.save_pretrained(str(self.folder / "adapter"))
        tokenizer.save_pretrained(str(self.folder / "adapter"))
        self.record |= {"finished": True, "held_out": scores}
        write_lines(self.folder / "run.json", [json.dumps(self.record, indent=2)])
        self._lock.release(force=True)

    def _must_be_open(self) -> None:
        if self.record["finished"]:
            raise InputError(f"{self.folder}: {FINISHED}; start a new one")


def load_lora(model: Any, folder: str) -> None:
    """Give a model the LoRA weights of a checkpoint or an adapter."""
    from peft import get_peft_model_state_dict, set_peft_model_state_dict
    from safetensors.torch import load_file

    if not (path := Path(folder) / "adapter_model.safetensors").is_file():
        raise InputError(f"{folder}: holds no LoRA weights; name a run's adapter folder, or one of its checkpoints")
    weights, own = load_file(path), get_peft_model_state_dict(model)
    if {name: w.shape for name, w in weights.items()} != {name: w.shape for name, w in own.items()}:
        raise InputError(f"{folder}: its LoRA does not fit this model; use the model_name and lora_rank of its run")
    set_peft_model_state_dict(model, weights)


def _step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])
