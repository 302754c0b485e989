"""A deterministic reward for drafts of Suspicious Activity Reports."""

from typing import TYPE_CHECKING

from reward import moved
from reward.case import Assessment, Case, InputError, Subject, Transaction
from reward.files import load_cases, load_drafts
from reward.language import form
from reward.rubric import aml_reward, load_rubric
from reward.rubric.basic import BASIC
from reward.rubric.core import Check, Context, Finding, Result, Rubric, compose_rewards
from reward.rubric.exact import EXACT, check_report, write_report
from reward.rubric.groups import group_relative_advantage, grpo_score, length_penalty
from reward.rubric.trainers import trl_reward

if TYPE_CHECKING:
    from reward.moved import (
        STRICT,
        assess_case,
        audit,
        binary_eval,
        binary_eval_with_ci,
        build_judge_prompt,
        check_claims,
        verify,
    )
else:

    def __getattr__(name: str) -> object:
        return moved.attribute(__name__, name)


__all__ = [
    "BASIC",
    "EXACT",
    "STRICT",
    "Assessment",
    "Case",
    "Check",
    "Context",
    "Finding",
    "InputError",
    "Result",
    "Rubric",
    "Subject",
    "Transaction",
    "aml_reward",
    "assess_case",
    "audit",
    "binary_eval",
    "binary_eval_with_ci",
    "build_judge_prompt",
    "check_claims",
    "check_report",
    "compose_rewards",
    "form",
    "group_relative_advantage",
    "grpo_score",
    "length_penalty",
    "load_cases",
    "load_drafts",
    "load_rubric",
    "trl_reward",
    "verify",
    "write_report",
]
