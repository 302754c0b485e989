"""The training loop: sample groups of drafts, score their text, and step along GRPO's gradient."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import Any

from reward.case import Case, InputError, typology_key
from reward.files import validated
from reward.rubric import Reward
from reward.rubric.core import Rubric
from reward.rubric.groups import credited, group_relative_advantage
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.prompts import check_labels
from sarkit.datasets.splits import split_cases
from sarkit.evaluation.audit.recipes import cook
from sarkit.evaluation.rewards import as_rubric
from sarkit.sandbox.grpo import Adam, gather, objective
from sarkit.sandbox.policy import Plan, Policy
from sarkit.sandbox.results import Sample, Step, Trial, share_filed
from sarkit.sandbox.settings import Settings

Progress = Callable[[str, float], object]  # takes a line of text, and the share of the run that is done
TRAIN_COUNT = 600  # of generated cases
HELD_OUT = 0.25  # of the user's cases
EVERY = 10  # steps between lines of progress


def train(
    reward: Reward = "strict",
    cases: Sequence[Case] | None = None,
    seeds: int | Iterable[int] = 1,
    *,
    progress: bool | Progress = True,
    **settings: Any,
) -> list[Trial]:
    """One run for each seed: `seeds=3` means 0, 1 and 2. `settings` are the fields of `Settings`.

    Without `cases`, each seed generates its own. With them, a quarter are held out, and no account is on both sides.
    Lines of progress go to standard error, or to `progress` if that is a function.
    """
    chosen, rubric = validated(Settings, settings, "the sandbox"), as_rubric(reward)
    runs = []
    for seed in _seeds(seeds):
        seen, unseen = _cases(cases, seed, chosen)
        trainer = Trainer(rubric, seen, seed, chosen)
        steps = trainer.train((lambda line, _: print(line, file=sys.stderr)) if progress is True else progress or None)
        runs.append(Trial(rubric.name, seed, chosen, trainer.policy, steps, trainer.test(unseen)))
    return runs


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    listed = list(range(seeds) if isinstance(seeds, int) else seeds if isinstance(seeds, Iterable) else ())
    if not listed or not all(isinstance(seed, int) for seed in listed):
        raise InputError(f"seeds is a count of at least 1, or a list of whole numbers; got {seeds!r}")
    return listed


def _cases(cases: Sequence[Case] | None, seed: int, settings: Settings) -> tuple[list[Case], list[Case]]:
    if cases is None:
        seen = generate_cases(TRAIN_COUNT, seed, split="sandbox-train")
        return seen, generate_cases(settings.test_count, seed, split="sandbox-test")
    if not isinstance(cases, Sequence) or not all(isinstance(case, Case) for case in cases):
        raise InputError("cases must be a list of cases; read a file with load_cases(path)")
    check_labels(cases)
    return split_cases(cases, HELD_OUT, seed)


class Trainer:
    """One run. `group` and `advantages` are the first half of a step, and can be called alone to look at one."""

    def __init__(self, rubric: Rubric, cases: Sequence[Case], seed: int, settings: Settings) -> None:
        self.rubric = rubric
        self.seed = seed
        self.settings = settings
        self.rng = Random(f"sandbox/{seed}")
        typologies = {typology_key(name) for case in cases if (name := case.label().typology)}
        self.policy = Policy(cases, sorted(typologies))
        self.reference = self.policy.weights
        self.adam = Adam(self.policy.weights)
        self.prompts = self._shuffled_forever(cases)

    def _shuffled_forever(self, cases: Sequence[Case]) -> Iterator[Case]:
        while True:
            yield from self.rng.sample(cases, len(cases))

    def write(self, case: Case, plan: Plan) -> Sample:
        text = cook(plan.recipe, case, plan.rows, self.settings.slip, self.rng)
        return Sample(case, plan, text, self.rubric.score(case, case.label(), text))

    def group(self, case: Case) -> list[Sample]:
        view = self.policy.view(case)
        return [self.write(case, self.policy.plan(view, self.rng)) for _ in range(self.settings.group_size)]

    def advantages(self, group: Sequence[Sample]) -> list[float]:
        results = [sample.result for sample in group]
        rewards = credited(self.settings.credit, group[0].case.label(), results, self.settings.decision_weight)
        return group_relative_advantage(rewards, self.settings.scale)

    def step(self) -> Step:
        settings, policy = self.settings, self.policy
        groups = [self.group(next(self.prompts)) for _ in range(settings.prompts_per_step)]
        by_group = [self.advantages(group) for group in groups]
        samples = [sample for group in groups for sample in group]
        advantages = [advantage for group in by_group for advantage in group]
        batch = gather([sample.plan for sample in samples], advantages, policy.weights, self.reference)
        found = []
        for _ in range(settings.updates):
            found.append(objective(policy.weights, batch, settings.clip, settings.beta))
            policy.weights = self.adam.step(policy.weights, found[-1].gradient, settings.learning_rate)
        return Step(
            reward=fmean(sample.result.total for sample in samples),
            right_decisions=fmean(sample.right for sample in samples),
            filed=share_filed(samples),
            length=fmean(len(sample.text) for sample in samples),
            tied=fmean(not any(group) for group in by_group),
            kl=found[0].kl,
            clipped=found[-1].clipped,
        )

    def train(self, report: Progress | None = None) -> list[Step]:
        steps: list[Step] = []
        total = self.settings.steps
        for number in range(1, total + 1):
            steps.append(self.step())
            if report and (number % EVERY == 0 or number == total):
                reward = fmean(step.reward for step in steps[-EVERY:])
                right = fmean(step.right_decisions for step in steps[-EVERY:])
                place = f"{self.rubric.name}, seed {self.seed}, step {number} of {total}"
                report(f"{place}: reward {reward:.2f}, right decisions {right:.2f}", number / total)
        return steps

    def test(self, cases: Sequence[Case]) -> list[Sample]:
        return [self.write(case, self.policy.plan(self.policy.view(case))) for case in cases]
