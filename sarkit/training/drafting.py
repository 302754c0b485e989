"""Use a finished run: load its adapter, write drafts with it, or export it."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from reward.case import Case, InputError
from sarkit.training import chat, machine
from sarkit.training.data import prompt_ids
from sarkit.training.generation import generate, settled
from sarkit.training.runs import Run

TOKENS_A_ROW, LONGEST_ANSWER, LONGEST_PROMPT = 40, 2048, 6000


def load_run(run: Run, max_seq_length: int | None = None, full_precision: bool = False) -> tuple[Any, Any]:
    """The trained model and its tokenizer, on this machine's hardware, whatever the run had."""
    adapter, gpu = run.adapter, bool(machine.gpu_gigabytes())
    bf16 = run.settings.cpu_bf16 and not full_precision and machine.bf16_is_faster()
    here = run.settings.model_copy(
        update={"gpu": gpu, "use_vllm": False, "load_in_4bit": gpu and run.settings.load_in_4bit, "cpu_bf16": bf16}
    )
    if not gpu:
        machine.use_the_cpu()
    args = here.model_args() | ({"max_seq_length": max_seq_length} if max_seq_length else {})
    with redirect_stdout(sys.stderr):  # Unsloth's banners
        from unsloth import FastLanguageModel

        try:
            model, tokenizer = FastLanguageModel.from_pretrained(str(adapter), **args)
        except (OSError, ValueError) as error:
            raise InputError(f"{adapter}: it or its base model {here.model_name} cannot be loaded ({error})") from None
    return model, chat.text_tokenizer(tokenizer)


def draft_cases(
    run: Run,
    cases: Sequence[Case],
    batch_size: int = 8,
    max_new_tokens: int | None = None,
    warn: Callable[[str], None] = print,
) -> Iterator[str]:
    """One draft for each case. The model writes up a case's finding, and decides for itself where there is none."""
    settings = run.settings
    with_finding = settings.task if run.prompt_version == 1 else "draft"  # those learnt one task alone
    prompts = [run.prompt(case, with_finding if case.assessment else "triage") for case in cases]
    if settings.task == "draft" and (unlabelled := sum(not case.assessment for case in cases)):
        warn(
            f"warning: {unlabelled} cases have no finding. This model was not trained to decide, so do not trust its "
            "decision there."
        )
    most_rows = max(prompt[-1]["content"].count("\n[") for prompt in prompts)
    limit = max_new_tokens or max(settings.max_completion_tokens, min(120 + TOKENS_A_ROW * most_rows, LONGEST_ANSWER))
    model, tokenizer = load_run(run, LONGEST_PROMPT + limit)
    lengths = {case.id: len(prompt_ids(tokenizer, prompt)) for case, prompt in zip(cases, prompts, strict=True)}
    longest = max(lengths, key=lambda id_: lengths[id_])
    room = min(LONGEST_PROMPT, getattr(model.config, "max_position_embeddings", sys.maxsize) - limit)
    if lengths[longest] > room:
        raise InputError(f"case {longest}: its prompt has {lengths[longest]} tokens, and {room} fit; use fewer rows")
    if over := sum(length > settings.max_prompt_tokens for length in lengths.values()):
        warn(f"warning: {over} cases are longer than any that this model was trained on.")
    if run.prompt_version > 2:
        decided = iter(settled(model, tokenizer, [case for case in cases if not case.assessment], settings, batch_size))
        prompts = [prompt if case.assessment else next(decided) for case, prompt in zip(cases, prompts, strict=True)]
    return generate(model, tokenizer, prompts, limit, batch_size, settings.fast_cpu)


def export_merged(run: Run, out: Path) -> None:
    """Write the base model with the adapter merged in."""
    if out.exists():
        raise InputError(f"{out}: exists already; choose a new folder")
    model, tokenizer = load_run(run, full_precision=True)
    model.for_inference()  # or the saved configuration turns the cache off
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as temporary, redirect_stdout(sys.stderr):
        model.save_pretrained_merged(f"{temporary}/model", tokenizer, save_method="merged_16bit")
        Path(temporary, "model").rename(out)
