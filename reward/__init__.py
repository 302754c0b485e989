"""A deterministic reward for drafts of Suspicious Activity Reports."""

from typing import TYPE_CHECKING

from reward import moved
from reward.case import Assessment, Case, InputError, Subject, Transaction
from reward.files import load_cases
from reward.language import form
from reward.rubric import aml_reward, load_rubric
from reward.rubric.basic import BASIC
from reward.rubric.core import Check, Context, Finding, Result, Rubric, compose_rewards
from reward.rubric.exact import EXACT, check_report, write_report
from reward.rubric.groups import group_relative_advantage
from reward.rubric.trainers import trl_reward

if TYPE_CHECKING:
    from reward.moved import *  # noqa: F403
else:
    __getattr__ = moved.names_of(__name__)

__all__ = ["Assessment", "Case", "InputError", "Subject", "Transaction", "load_cases"]
__all__ += ["BASIC", "EXACT", "aml_reward", "check_report", "form", "load_rubric", "write_report"]
__all__ += ["Check", "Context", "Finding", "Result", "Rubric", "compose_rewards"]
__all__ += ["group_relative_advantage", "trl_reward"]
__all__ += ["STRICT", "assess_case", "audit", "check_claims", "load_drafts", "verify"]  # noqa: F405
__all__ += ["binary_eval", "binary_eval_with_ci", "build_judge_prompt", "grpo_score", "length_penalty"]  # noqa: F405
