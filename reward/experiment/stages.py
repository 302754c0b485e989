"""Carry out the plan. Each stage leaves a file once it is done, so a stopped experiment goes on where it was."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

from reward.case import Case, InputError
from reward.datasets.generator import generate_cases
from reward.datasets.prompts import build_prompt
from reward.datasets.renaming import renamed
from reward.experiment import plan
from reward.experiment.plan import Recipe, Weights
from reward.experiment.results import Results, drafts_path
from reward.files import load_cases, to_json, write_drafts, write_lines
from reward.rubric import RUBRICS, aml_reward
from reward.training import machine
from reward.training.data import fitting, run_cases
from reward.training.drafting import load_run
from reward.training.generation import generate
from reward.training.profiles import profile_settings
from reward.training.runs import Run, load_lora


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
    common, out = {"profile": "cpu", **changes}, folder / "results"
    if fixed := sorted(common.keys() & plan.FIXED):
        raise InputError(f"--set {fixed[0]}: the experiment sets that itself; for one run, use `make run`")
    settings = profile_settings(**common)  # refuses a misspelt name before it is recorded
    outside = _short_cases(amlworld, common) if amlworld else []
    _same_as_before(folder / "experiment.json", {"changes": common, "test_cases": count})
    test = generate_cases(count, settings.seed, split="test", rows=settings.ledger_rows)
    for part in parts:
        runs: dict[str, Run] = {}
        for name, recipe in plan.PARTS[part].items():
            runs[name] = _train(folder / name, notebook, common | _parameters(recipe, runs))
            write_lines(out / "runs" / f"{name}.json", [to_json(_record(runs[name]))])
        if final := plan.MODELS[part].get("GRPO"):
            _draft(out / "renamed", [*map(renamed, test)], [final], runs)
            if outside:  # its cases and drafts hold IBM's rows, so only the figures go into the results
                _draft(folder / "amlworld", outside, [final], runs)
                summary = Results(folder).evaluation(final, "amlworld").summary()
                write_lines(out / "amlworld" / f"{part}.json", [to_json(summary)])
        _draft(out / "test", test, [*plan.MODELS[part].values()], runs)
    return Results(out)


def _short_cases(cases: Sequence[Case], common: Mapping[str, Any]) -> list[Case]:
    """A sample that fits the token limits of both tasks, half of it normal."""
    for task in plan.TASKS:
        cases = fitting(cases, profile_settings(**common, task=task))
    sides = [[case for case in cases if case.label().suspicious == wanted] for wanted in (True, False)]
    if not (each := min(plan.AMLWORLD_CASES // 2, *map(len, sides))):
        raise InputError("--amlworld: it needs a suspicious and a normal case that fit the profile's token limits")
    return [case for side in sides for case in Random(0).sample(side, each)]


def _same_as_before(path: Path, record: Mapping[str, Any]) -> None:
    if not path.exists():
        write_lines(path, [to_json(record)])
    elif (before := json.loads(path.read_text(encoding="utf-8"))) != record:
        raise InputError(f"{path.parent}: this experiment began with {before}; give the same again, or a new --out")


def _parameters(recipe: Recipe, runs: Mapping[str, Run]) -> dict[str, Any]:
    parameters = dict(recipe.changes)
    if recipe.start:
        parameters["start_from"] = str(runs[recipe.start.run].last_checkpoint(recipe.start.stage))
    if recipe.same_time_as:
        rival = runs[recipe.same_time_as.run]
        seconds = sum(step["seconds"] for step in rival.metrics(recipe.same_time_as.stage))
        steps = round(seconds / median(step["seconds"] for step in rival.metrics("sft")))
        parameters |= {"sft_steps": max(1, steps), "seed": rival.settings.seed + 1}  # the seed brings new cases
    return parameters


def _train(folder: Path, notebook: Path, parameters: Mapping[str, Any]) -> Run:
    from papermill import PapermillExecutionError, execute_notebook

    if (folder / "run.json").exists() and Run(folder).record["finished"]:
        print(f"{folder.name}: trained already", file=sys.stderr)
        return Run(folder)
    print(f"{folder.name}: training", file=sys.stderr)
    executed, given = folder.with_suffix(".ipynb"), {**parameters, "run_dir": str(folder)}
    try:
        execute_notebook(notebook, executed, given, progress_bar=False, stdout_file=sys.stderr)
    except PapermillExecutionError as error:
        raise InputError(f"{executed}: {error.ename}: {error.evalue}") from None
    return Run(folder)


def _record(run: Run) -> dict[str, Any]:
    """What is worth keeping of a run: small, and with no path in it."""
    stages = ("decision", "sft", "grpo")
    return {
        "settings": run.settings.model_dump(exclude={"start_from"}),
        "versions": run.record["versions"],
        "seconds": {stage: round(sum(step["seconds"] for step in run.metrics(stage))) for stage in stages},
        "validation": {stage: summary["reward"]["mean"] for stage, summary in run.record["held_out"].items()},
        "steps": list(_steps(run)),
    }


def _steps(run: Run) -> Iterator[dict[str, float]]:
    """Each GRPO step's samples, under both rubrics and against the labels."""
    cases = {case.id: case for case in run_cases(run.settings)[0]}
    for row, (_, group) in zip(run.metrics("grpo"), groupby(run.samples, lambda s: s["step"]), strict=True):
        samples = [(cases[sample["case_id"]], sample) for sample in group]
        rewards = {
            name: round(fmean(aml_reward(case, case.assessment, s["text"], name).total for case, s in samples), 4)
            for name in RUBRICS
        }
        right = fmean(sample["decision"] == sample["wanted"] for _, sample in samples)
        yield {"step": row["step"], **rewards, "right": right, "tied": row["frac_reward_zero_std"]}


def _draft(folder: Path, cases: Sequence[Case], models: Sequence[Weights], runs: Mapping[str, Run]) -> None:
    """Put the cases into `folder`, with each model's drafts for them."""
    listed, loaded = folder / "cases.jsonl", None
    if listed.exists() and load_cases(listed) != list(cases):
        raise InputError(f"{folder}: holds drafts for other cases; move it away, or give a new --out")
    write_lines(listed, (case.to_json() for case in cases))
    for weights in models:
        if (path := drafts_path(folder, weights)).exists():
            continue
        print(f"{folder.name}: drafting with {path.stem}", file=sys.stderr)
        run = runs[weights.run]
        model, tokenizer = loaded = loaded or load_run(run)
        prompts = [build_prompt(case, run.settings.task) for case in cases]
        texts = generate(model, tokenizer, prompts, run.settings.max_completion_tokens)
        if weights.stage == "base":
            with model.disable_adapter():
                write_drafts(path, cases, texts)
        else:
            load_lora(model, str(run.last_checkpoint(weights.stage)))
            write_drafts(path, cases, texts)
