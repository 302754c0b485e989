"""Fit any model's chat template to the task: the same prompt every day, after which the report itself begins.

The changes go into the template, and not into the calls that render it. So lessons, TRL's rollouts and drafts share
them, and they are saved with the adapter and the export. A template that needs none stays as it is.
"""

import datetime as dt
import json
import re
from typing import Any

from jinja2 import TemplateError

from reward.case import InputError

TODAY = dt.datetime(2024, 7, 26)  # what Llama's own templates say where there is no clock
SYSTEM, USER, ANSWER = "Write a report.", "Subject: Harbor Garage.", "Decision: File SAR\n[T001] $9,400"
ASKED = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": USER}]
NO_THINKING = "{% set enable_thinking = false %}"
NO_SYSTEM = (
    "{% if messages[0].role == 'system' %}{% set joined = messages[0].content + '\\n\\n' + messages[1].content %}"
    "{% set messages = [{'role': 'user', 'content': joined}] + messages[2:] %}{% endif %}"
)


def text_tokenizer(loaded: Any) -> Any:
    """For a model that also reads images, Unsloth returns a processor, which holds the tokenizer."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    tokenizer.chat_template = loaded.chat_template or tokenizer.chat_template
    return tokenizer


def fitted(loaded: Any) -> Any:
    """The tokenizer to train with. It refuses a model whose template cannot show the task."""
    tokenizer = text_tokenizer(loaded)
    if not (tokenizer.chat_template and tokenizer.eos_token):
        raise InputError(f"{tokenizer.name_or_path} has no chat template or end token; use an instruction-tuned model")
    clock = r"""strftime_now\(\s*(["'])(.*?)\1\s*\)"""
    tokenizer.chat_template = re.sub(clock, lambda m: json.dumps(TODAY.strftime(m[2])), tokenizer.get_chat_template())
    if _shown(tokenizer) != _shown(tokenizer, enable_thinking=False):
        tokenizer.chat_template = NO_THINKING + tokenizer.chat_template
    if SYSTEM not in _shown(tokenizer):
        tokenizer.chat_template = NO_SYSTEM + tokenizer.chat_template
    if SYSTEM not in (prompt := _shown(tokenizer)) or USER not in prompt:
        raise InputError(f"{tokenizer.name_or_path}: its chat template takes no plain text; choose a text model")
    if opening := _opening(prompt, _shown(tokenizer, {"role": "assistant", "content": ANSWER})):
        ending = "{% if add_generation_prompt %}{{ " + json.dumps(opening) + " }}{% endif %}"
        tokenizer.chat_template = tokenizer.chat_template.removesuffix("\n") + ending
    return tokenizer


def _opening(prompt: str, answered: str) -> str:
    """What must stand between a prompt and its report: the end of open reasoning, or a channel's name, as in gpt-oss.

    An empty block of reasoning that only a finished answer gets is no part of what the model writes.
    """
    if still_open := re.search(r"<([\w:]*(?:think|thought|reason)\w*)>\s*$", prompt):
        return f"\n</{still_open[1]}>\n\n"
    goes_on = answered.startswith(prompt) and ANSWER in answered
    between = answered[len(prompt) : answered.find(ANSWER)] if goes_on else ""
    return between if between.strip() and "think" not in between else ""


def _shown(tokenizer: Any, *answer: dict[str, str], **options: bool) -> str:
    """The trial conversation as the template writes it, or nothing if it refuses."""
    try:
        messages = [*ASKED, *answer]
        return str(tokenizer.apply_chat_template(messages, add_generation_prompt=not answer, tokenize=False, **options))
    except (TemplateError, TypeError):
        return ""
