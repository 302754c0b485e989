"""The cases of a run, each stage's rows, and the check that they fit its token limits before training starts."""

from collections.abc import Sequence
from functools import partial
from os.path import commonprefix
from pathlib import Path
from random import Random
from typing import Any

from reward.case import Case, InputError
from reward.files import load_cases
from reward.language import table
from reward.rubric.exact import write_report
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.lessons import CLEAR, FILE, careless_lesson, verdict
from sarkit.datasets.prompts import Messages, Task, build_prompt, check_labels, describe, selection, training_rows
from sarkit.datasets.renaming import renumbered
from sarkit.datasets.splits import split_cases
from sarkit.files import load_drafts
from sarkit.training import chat, machine
from sarkit.training.profiles import Settings
from sarkit.training.verdict import first_lines

TokenRow = dict[str, list[int]]
ALL_FORMS_FROM, GROWS_FROM, WHOLE_FROM = 0.4, 0.5, 0.95  # of the steps on the first line
FIRST_LINE_FORMS = describe([table.file, table.clear, table.typology])
TRIAGE_EVERY = 3  # on `triage`, one pair of lessons in so many has no finding


def run_cases(settings: Settings) -> tuple[list[Case], list[Case]]:
    """Training and held-out cases: generated, or the user's. With one file, a fifth of it is held out."""
    if not settings.train_cases:
        train = [*map(renumbered, generate_cases(settings.train_count, settings.seed, rows=settings.ledger_rows))]
        held_out = generate_cases(settings.eval_count, settings.seed, split="eval", rows=settings.ledger_rows)
    else:
        train, held_out = load_cases(settings.train_cases), []
        if not settings.eval_cases:
            train, held_out = split_cases(train, seed=settings.seed)
    if settings.eval_cases:
        held_out = load_cases(settings.eval_cases)
        trained = {case.to_json() for case in train}
        if shared := [case.id for case in held_out if case.to_json() in trained]:
            raise InputError(
                f"{settings.eval_cases}: case {shared[0]} is a training case too; split with `import --eval-out`"
            )
    if len(held_out) > settings.eval_count:
        held_out = Random(settings.seed).sample(held_out, settings.eval_count)
    for steps, name in ((settings.grpo_steps, "prompts_per_step"), (settings.verdict_steps, "verdict_prompts")):
        if steps and len(train) < (prompts := getattr(settings, name)):
            raise InputError(f"{len(train)} training cases cannot fill a step of {prompts} prompts; lower {name}")
    check_labels([*train, *held_out])
    return train, held_out


def balanced(cases: Sequence[Case], seed: int, stage: str) -> list[Case]:
    """A stage's own shuffle, with both labels spread evenly. A batch of one label only shifts the decision's prior.

    It shuffles accounts, so a case and its look-alike come together, and a step shows where they differ. The stage
    `verdict` spreads the typologies too, since one that is absent for a few steps is never sampled again.
    """
    kinds = {c.subject.account: c.label().typology for c in cases if c.label().suspicious and stage == "verdict"}
    sides: dict[object, list[Case]] = {}
    for case in sorted(cases, key=lambda case: Random(f"{seed}/{stage}/{case.subject.account}").random()):
        sides.setdefault((kinds.get(case.subject.account), case.label().suspicious), []).append(case)
    placed = [((index + 0.5) / len(side), case) for side in sides.values() for index, case in enumerate(side)]
    return [case for _, case in sorted(placed, key=lambda entry: (entry[0], not entry[1].label().suspicious))]


def prompt_for(case: Case, settings: Settings, task: Task | None = None) -> Messages:
    return build_prompt(case, task or settings.task, other_rows=settings.other_rows)


def _with_tasks(cases: Sequence[Case], settings: Settings, stage: str, count: int) -> list[tuple[Case, Task]]:
    """A run on `triage` also learns to write up a finding, and does so wherever its own prompt leaves evidence out."""
    tasks: list[tuple[Case, Task]] = []
    for index, case in enumerate(balanced(cases, settings.seed, stage)[:count]):
        left_out = {t.id for t in selection(case, settings.task, settings.other_rows)[2]}
        its_turn = index // 2 % TRIAGE_EVERY > 0 or (stage == "grpo" and settings.verdict_steps)
        tasks.append((case, "draft" if its_turn or left_out.intersection(case.label().evidence) else settings.task))
    return tasks


def lessons(cases: Sequence[Case], settings: Settings) -> list[tuple[Case, Task, str]]:
    """The teacher's, or the drafts in the file that `teacher` names. Too few are gone through again."""
    count = settings.sft_steps * settings.sft_batch_size
    if settings.teacher in ("careless", "careful"):
        write = write_report if settings.teacher == "careful" else partial(careless_lesson, seed=settings.seed)
        return [(case, task, write(case)) for case, task in _with_tasks(cases, settings, "sft", count)]
    if not Path(settings.teacher).is_file():
        raise InputError(f"parameters: teacher is careless, careful or a drafts file; got {settings.teacher!r}")
    texts = {draft.case_id: draft.text for draft in load_drafts(settings.teacher)}
    if strange := texts.keys() - {case.id for case in cases}:
        raise InputError(f"{settings.teacher}: case {min(strange)} is not a training case; check train_cases and seed")
    taught = [case for case in cases if case.id in texts]
    return [(case, task, texts[case.id]) for case, task in _with_tasks(taught, settings, "sft", count)]


def sft_rows(cases: Sequence[Case], settings: Settings, tokenizer: Any = None) -> list[TokenRow]:
    """The warm start's lessons. They come as tokens, since a chat template may add to an answer what no prompt has.

    With `settings.even_odds`, a stub follows each lesson, and the two give "File" and "No" the same loss. So the model
    learns that one of them comes next, and nothing of which. Where a finding gives the verdict, the stub repeats it.
    """
    tokenizer, rows = tokenizer or load_tokenizer(settings.model_name), []
    openings = {text: _encoded(tokenizer, text) for text in (FILE, CLEAR)}
    shared = len(commonprefix(list(openings.values())))  # noqa: RUF071, RUF100
    for case, task, text in lessons(cases, settings):
        prompt = prompt_ids(tokenizer, prompt_for(case, settings, task))
        rows.append(_taught(prompt, [*_encoded(tokenizer, text), tokenizer.eos_token_id]))
        if settings.even_odds:
            other = FILE if verdict(case) == CLEAR else CLEAR
            stub = openings[other if task == "triage" else verdict(case)]
            rows.append(_taught(prompt + stub[:shared], [stub[shared]]))
    return rows


def decision_rows(cases: Sequence[Case], settings: Settings, tokenizer: Any) -> list[TokenRow]:
    """The true verdict alone, for a supervised control. There is no end token, or the model would stop there."""
    return [
        _taught(prompt_ids(tokenizer, prompt_for(case, settings)), _encoded(tokenizer, verdict(case)))
        for case in balanced(cases, settings.seed, "decision")[: settings.decision_steps * settings.sft_batch_size]
    ]


def verdict_rows(cases: Sequence[Case], settings: Settings) -> list[dict[str, Any]]:
    """For GRPO on the first line. A prompt is at first its last line alone, and then grows until it is whole.

    In a whole prompt, a small model does not find the figures that settle a case. Once it knows them, it keeps them.
    """
    used = balanced(cases, settings.seed, "verdict")[: settings.verdict_steps * settings.verdict_prompts]
    rows = training_rows(used, settings.task, other_rows=settings.other_rows)
    for index, row in enumerate(rows if settings.task == "triage" else ()):
        (system, user), done = row["prompt"], (index // settings.verdict_prompts + 1) / settings.verdict_steps
        lines, grown = user["content"].split("\n"), max(0, done - GROWS_FROM) / (WHOLE_FROM - GROWS_FROM)
        user["content"] = "\n".join(lines[-max(1, round(grown**1.5 * len(lines))) :])
        system["content"] = FIRST_LINE_FORMS if done < ALL_FORMS_FROM else system["content"]
    return rows


def grpo_rows(cases: Sequence[Case], settings: Settings) -> list[dict[str, Any]]:
    """For GRPO on whole drafts. Where a later stage teaches the decision, each has its finding."""
    tasks = _with_tasks(cases, settings, "grpo", settings.grpo_steps * settings.prompts_per_step)
    return [row for case, task in tasks for row in training_rows([case], task, other_rows=settings.other_rows)]


def verdict_tokens(tokenizer: Any, cases: Sequence[Case] = ()) -> int:
    """How long a rollout must be to hold either verdict and, after it, the typology of any of these cases."""
    return max(len(_encoded(tokenizer, text)) for text in (FILE, CLEAR, *first_lines(cases)))


def _encoded(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False, verbose=False))


def _taught(given: list[int], answer: list[int]) -> TokenRow:
    return {"input_ids": given + answer, "completion_mask": [0] * len(given) + [1] * len(answer)}


def load_tokenizer(model_name: str) -> Any:
    try:
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(model_name)
    except ImportError:
        raise InputError(f"counting tokens needs transformers; {machine.INSTALL}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{model_name}: its tokenizer cannot be loaded ({str(error).splitlines()[0]})") from None
    return chat.fitted(tokenizer)


def prompt_ids(tokenizer: Any, prompt: Messages) -> list[int]:
    """Without `return_dict=False`, transformers 5 gives a mapping, and its length is 2."""
    return list(tokenizer.apply_chat_template(prompt, add_generation_prompt=True, tokenize=True, return_dict=False))


def left_padded(tokenizer: Any, rows: Sequence[list[int]]) -> tuple[Any, Any]:
    batch = tokenizer.pad({"input_ids": list(rows)}, padding_side="left", return_tensors="pt")
    return batch["input_ids"], batch["attention_mask"]


def token_counts(case: Case, tokenizer: Any, settings: Settings) -> tuple[int, int]:
    """Of the longest prompt that the run can give this case, and of its lesson with the end token."""
    prompt = len(prompt_ids(tokenizer, prompt_for(case, settings)))
    if not (settings.sft_steps or settings.grpo_steps):  # it trains on verdicts alone
        return prompt, verdict_tokens(tokenizer)
    with_finding = len(prompt_ids(tokenizer, prompt_for(case, settings, "draft")))
    taught = careless_lesson(case, settings.seed) if settings.teacher == "careless" else ""
    return max(prompt, with_finding), max(len(_encoded(tokenizer, text)) for text in (write_report(case), taught)) + 1


def fitting(cases: Sequence[Case], settings: Settings) -> list[Case]:
    """The cases whose prompt and reference draft fit the limits."""
    tokenizer = load_tokenizer(settings.model_name)
    counts = ((case, *token_counts(case, tokenizer, settings)) for case in cases)
    return [
        case
        for case, prompt, draft in counts
        if prompt <= settings.max_prompt_tokens and draft <= settings.max_completion_tokens
    ]


def check_lengths(cases: Sequence[Case], tokenizer: Any, settings: Settings) -> tuple[int, int]:
    """The longest prompt and reference draft. A long prompt crashes mid-run, and a low limit clips every draft."""
    counts = {case.id: token_counts(case, tokenizer, settings) for case in cases}
    limits = (("prompt", "max_prompt_tokens"), ("reference draft", "max_completion_tokens"))
    for index, (part, name) in enumerate(limits):
        limit = getattr(settings, name)
        if over := {id_: count[index] for id_, count in counts.items() if count[index] > limit}:
            longest = max(over, key=lambda id_: over[id_])
            raise InputError(
                f"case {longest}: its {part} has {over[longest]} tokens, and {name} is {limit} ({len(over)} cases "
                "are over); "
                f"raise {name}, or leave long cases out with `sar-reward dataset --from CASES --fit {settings.profile}`"
            )
    return max(prompt for prompt, _ in counts.values()), max(draft for _, draft in counts.values())
