"""Write drafts with a model, load a run's adapter, and export it."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from reward.case import InputError
from reward.datasets.prompts import Messages
from reward.training import machine
from reward.training.data import prompt_ids
from reward.training.profiles import Settings

BATCH_SIZE = 16


def left_padded(tokenizer: Any, rows: Sequence[list[int]]) -> tuple[Any, Any]:
    batch = tokenizer.pad({"input_ids": list(rows)}, padding_side="left", return_tensors="pt")
    return batch["input_ids"], batch["attention_mask"]


def generate(model: Any, tokenizer: Any, prompts: Sequence[Messages], max_new_tokens: int, batch_size: int = BATCH_SIZE) -> Iterator[str]:
    """One draft for each prompt, by greedy decoding. The model is left ready to train."""
    import torch

    model.for_inference()
    try:
        for start in range(0, len(prompts), batch_size):
            ids, mask = left_padded(tokenizer, [prompt_ids(tokenizer, prompt) for prompt in prompts[start : start + batch_size]])
            with torch.no_grad():
                output = model.generate(
                    input_ids=ids.to(model.device),
                    attention_mask=mask.to(model.device),
                    max_new_tokens=max_new_tokens,
                    do_sample=False,
                    use_cache=True,
                    pad_token_id=tokenizer.pad_token_id,
                )
            yield from tokenizer.batch_decode(output[:, ids.size(1) :], skip_special_tokens=True)
    finally:
        model.for_training(use_gradient_checkpointing=model.device.type != "cpu")


def load_adapter(adapter: Path, settings: Settings, max_seq_length: int | None = None) -> tuple[Any, Any]:
    """A trained model and its tokenizer, on this machine's hardware, whatever the run had."""
    gpu = bool(machine.gpu_gigabytes())
    here = settings.model_copy(update={"gpu": gpu, "use_vllm": False, "load_in_4bit": gpu and settings.load_in_4bit})
    args = here.model_args() | ({"max_seq_length": max_seq_length} if max_seq_length else {})
    with redirect_stdout(sys.stderr):  # Unsloth's banners
        from unsloth import FastLanguageModel

        try:
            model, tokenizer = FastLanguageModel.from_pretrained(str(adapter), **args)
        except OSError as error:
            raise InputError(f"{adapter}: it or its base model {settings.model_name} cannot be loaded ({error})") from None
    return model, tokenizer


def export_merged(adapter: Path, settings: Settings, out: Path) -> None:
    """Write the base model with the adapter merged in, for plain transformers."""
    if out.exists():
        raise InputError(f"{out}: exists already; choose a new folder")
    out.parent.mkdir(parents=True, exist_ok=True)
    model, tokenizer = load_adapter(adapter, settings)
    model.for_inference()  # or the saved configuration turns the cache off
    temporary = Path(tempfile.mkdtemp(prefix=f".{out.name}.", dir=out.parent))
    try:
        with redirect_stdout(sys.stderr):
            model.save_pretrained_merged(str(temporary / "model"), tokenizer, save_method="merged_16bit")
        (temporary / "model").rename(out)
    finally:
        shutil.rmtree(temporary)
