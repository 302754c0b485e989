"""Carry out the plan. Each stage leaves a file once it is done, so a stopped experiment goes on where it was."""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from reward.case import Case, InputError
from reward.files import parse_case, read_text
from reward.rubric import aml_reward, load_rubric
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.prompts import PROMPT_VERSION, Task
from sarkit.datasets.renaming import renamed
from sarkit.evaluation.drafts import evaluate
from sarkit.evaluation.rules import evaluate_baselines
from sarkit.experiment import plan
from sarkit.experiment.outside import fair_splits
from sarkit.experiment.plan import Test, Weights
from sarkit.experiment.results import Results, decisions_of, drafts_path
from sarkit.files import to_json, write_drafts, write_lines
from sarkit.training import machine
from sarkit.training.data import grpo_rows, run_cases, verdict_tokens
from sarkit.training.drafting import load_run
from sarkit.training.generation import generate, settled
from sarkit.training.profiles import Settings, profile_settings
from sarkit.training.runs import STAGES, Run, load_lora

LOGGED = ("step", "reward", "rewards/score", "frac_reward_zero_std", "completions/mean_length")  # of each GRPO step
OF_THE_MACHINE = {"gpu", "cpu_bf16", "start_from", "train_cases", "teacher"}  # these may differ when a folder is moved


def run_experiment(
    folder: Path,
    notebook: Path,
    changes: Mapping[str, Any],
    parts: Sequence[str] = tuple(plan.PARTS),
    amlworld: Sequence[Case] = (),
    count: int = plan.TEST_CASES,
) -> Results:
    """`changes` are notebook parameters for every run, where the plan does not set them."""
    machine.versions()
    if not notebook.is_file():
        raise InputError(f"{notebook}: no such notebook; run this from the project's folder, or give --notebook")
    common = {"profile": "cpu", **changes}
    if fixed := sorted(common.keys() & plan.FIXED):
        raise InputError(f"--set {fixed[0]}: the experiment sets that itself; for one run, use `make run`")
    experiment = _Experiment(folder, notebook, common, profile_settings(**common), count)
    if list(parts) == ["amlworld"] and not amlworld:
        raise InputError("--only amlworld: give its cases with --amlworld")
    outside = fair_splits(amlworld) if amlworld else None
    _keep(folder / "experiment.json", [to_json({"changes": common, "test_cases": count})], "options")
    for part in parts:
        for test in plan.PARTS[part]:
            experiment.write_drafts(test)
    if outside and "amlworld" in parts:
        experiment.decide_outside(*outside)
    return Results(experiment.results)


def _keep(path: Path, lines: Sequence[str], what: str = "cases") -> None:
    if not path.exists():
        write_lines(path, lines)
    elif [*map(json.loads, path.read_bytes().splitlines())] != [*map(json.loads, lines)]:
        raise InputError(f"{path}: this experiment began with these other {what}; give the same, or a new --out")


@dataclass(frozen=True)
class _Experiment:
    folder: Path
    notebook: Path
    common: Mapping[str, Any]
    settings: Settings  # of the main run
    count: int

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def write_drafts(self, test: Test) -> None:
        run, cases, folder = self.run(test.weights.run), self._cases(test.cases), self.results / test.cases
        _keep(folder / "cases.jsonl", [case.to_json() for case in cases])
        if not (path := drafts_path(folder, test.weights)).exists():
            print(f"{test.cases}: drafting with {path.stem}", file=sys.stderr)
            write_drafts(path, cases, _texts(run, test.weights, cases, plan.TASK_OF[test.cases]))

    def _cases(self, name: str) -> list[Case]:
        count, rows = self.count, self.settings.ledger_rows
        if name == "long":
            count, rows = 2 * max(1, count // 8), plan.LONG_ROWS
        cases = generate_cases(count, self.settings.seed, split=plan.TEST_SPLIT, rows=rows)
        return [*map(renamed, cases)] if name == "renamed" else cases

    def decide_outside(self, train: Sequence[Case], test: Sequence[Case]) -> None:
        """The cases hold IBM's rows, so only the figures go into the results."""
        for name, cases in ("train", train), ("test", test):
            _keep(self.folder / f"amlworld-{name}.jsonl", [case.to_json() for case in cases])
        run = self.run(plan.ON_AMLWORLD.run)
        if (path := self.results / "amlworld.json").exists():
            return
        print("amlworld: deciding", file=sys.stderr)
        own = evaluate(test, _texts(run, plan.ON_AMLWORLD, test, "triage", verdict_only=True), "exact")
        decisions = {"GRPO on the verdict": decisions_of(own), "Rule engine": evaluate_baselines(test)["rule engine"]}
        write_lines(path, [to_json({"cases": len(test), "decisions": {k: asdict(d) for k, d in decisions.items()}})])

    def run(self, name: str) -> Run:
        """Trained now, or before with the same settings."""
        folder, parameters = self.folder / name, self._parameters(name)
        if (folder / "run.json").exists() and Run(folder).record["finished"]:
            _must_follow_the_plan(Run(folder), profile_settings(**parameters))
        else:
            self._train(folder, parameters)
        run = Run(folder)
        write_lines(self.results / "runs" / f"{name}.json", [to_json(_record(run))])
        return run

    def _parameters(self, name: str) -> dict[str, Any]:
        if name == plan.TRAINED.run:
            return dict(self.common)
        main = self.run(plan.TRAINED.run)
        parameters = {**self.common, **plan.RUNS[name], "start_from": str(main.last_checkpoint(plan.WARM_START.stage))}
        if not main.settings.verdict_steps:  # some of its whole drafts then had no finding, so these get the same
            parameters["task"] = main.settings.task
        if name == plan.SECOND_TRAINED.run:
            parameters["seed"] = self.settings.seed + 1
        if name == plan.ON_AMLWORLD.run:
            parameters["train_cases"] = str(self.folder / "amlworld-train.jsonl")
        if name == plan.BEST_OF.run:
            parameters["teacher"] = str(_best_samples(main, self.folder / "best-of.jsonl"))
        if name in (plan.BEST_OF.run, plan.CONTROL.run):
            left = _seconds(main, "grpo") - _sampling_seconds(parameters["teacher"])
            steps = max(main.settings.grpo_steps, round(left / fmean(step["seconds"] for step in main.metrics("sft"))))
            parameters |= {"sft_steps": steps, "sft_learning_rate": self.settings.learning_rate}
        return parameters

    def _train(self, folder: Path, parameters: Mapping[str, Any]) -> None:
        try:
            from papermill import PapermillExecutionError, execute_notebook
        except ImportError:
            raise InputError("the experiment needs papermill; install it with `make setup`") from None

        print(f"{folder.name}: training", file=sys.stderr)
        executed, given = folder.with_suffix(".ipynb"), {**parameters, "run_dir": str(folder)}
        shown = {"progress_bar": False, "stdout_file": sys.stderr, "stderr_file": sys.stderr}
        try:
            execute_notebook(self.notebook, executed, given, **shown)
        except PapermillExecutionError as error:
            raise InputError(f"{executed}: {error.ename}: {error.evalue}") from None


def _must_follow_the_plan(run: Run, planned: Settings) -> None:
    rubric = load_rubric(planned.rubric)
    has = run.settings.model_dump() | {"prompt": run.prompt_version, "scoring": run.record["rubric"]}
    wants = planned.model_dump(exclude=OF_THE_MACHINE)
    wants |= {"prompt": PROMPT_VERSION, "scoring": f"{rubric.name} {rubric.version}"}
    if changed := [f"{key} is {has[key]!r}, not {wants[key]!r}" for key in wants if has[key] != wants[key]]:
        raise InputError(f"{run.folder}: this run differs from the plan ({'; '.join(changed)}); give a new --out")


def _seconds(run: Run, stage: str) -> float:
    return float(sum(step["seconds"] for step in run.metrics(stage)))


def _best_samples(main: Run, path: Path) -> Path:
    """Rejection sampling: of as many samples as GRPO had, on the same prompts, the best for each."""
    if not path.exists():
        print("best-of: sampling", file=sys.stderr)
        settings = main.settings
        model, tokenizer = _loaded(main, plan.WARM_START)
        rows, began = grpo_rows(run_cases(settings)[0], settings), time.perf_counter()
        size, limit, temperature = settings.num_generations, settings.max_completion_tokens, settings.temperature
        prompts = [row["prompt"] for row in rows for _ in range(size)]
        texts = generate(model, tokenizer, prompts, limit, temperature=temperature, seed=settings.seed, halved=True)
        cases = [parse_case(row["case"], "a row") for row in rows]
        best = [max(islice(texts, size), key=lambda t: aml_reward(c, c.assessment, t, "exact").total) for c in cases]
        write_lines(path.with_suffix(".seconds"), [str(round(time.perf_counter() - began))])
        write_drafts(path, cases, best)
    return path


def _sampling_seconds(teacher: str) -> int:
    return int(read_text(Path(teacher).with_suffix(".seconds"))) if teacher.endswith(".jsonl") else 0


def _record(run: Run) -> dict[str, Any]:
    """What is worth keeping of a run: small, and with no path in it."""
    teacher = run.settings.teacher
    return {
        "settings": run.settings.model_dump(exclude={"start_from", "train_cases"}) | {"teacher": Path(teacher).name},
        "versions": run.record["versions"],
        "seconds": {stage: round(_seconds(run, stage)) for stage in STAGES} | {"sampling": _sampling_seconds(teacher)},
        "validation": {stage: summary["reward"]["mean"] for stage, summary in run.record["held_out"].items()},
        "steps": [{key: step.get(key) for key in LOGGED} for stage in STAGES[2:] for step in run.metrics(stage)],
    }


def _loaded(run: Run, weights: Weights) -> tuple[Any, Any]:
    model, tokenizer = load_run(run)
    load_lora(model, str(run.last_checkpoint(weights.stage) or run.adapter))  # a last stage may have 0 steps
    return model, tokenizer


def _texts(run: Run, weights: Weights, cases: Sequence[Case], task: Task, verdict_only: bool = False) -> list[str]:
    model, tokenizer = _loaded(run, weights)
    limit = verdict_tokens(tokenizer) if verdict_only else run.settings.max_completion_tokens
    asked = [run.prompt(case, task) for case in cases]
    if task == "triage" and not verdict_only:
        asked = settled(model, tokenizer, cases, run.settings)
    prompts = sorted(enumerate(asked), key=lambda entry: len(str(entry[1])))
    texts = generate(model, tokenizer, [p for _, p in prompts], limit, fast_cpu=run.settings.fast_cpu, halved=True)
    return [text for _, text in sorted(zip(prompts, texts, strict=True))]  # like lengths made a batch, which is faster
