"""For type checkers: the names that `reward` loads from here on first use."""

from sarkit.cli import main as main
from sarkit.evaluation.audit import audit as audit
from sarkit.evaluation.llm_judge import build_judge_prompt as build_judge_prompt
from sarkit.evaluation.metrics import binary_eval as binary_eval
from sarkit.evaluation.metrics import binary_eval_with_ci as binary_eval_with_ci
from sarkit.evaluation.rules import assess_case as assess_case
from sarkit.files import load_drafts as load_drafts
from sarkit.prose.draft import Draft as Draft
from sarkit.prose.facts import Facts as Facts
from sarkit.prose.ledger import Group as Group
from sarkit.prose.ledger import Ledger as Ledger
from sarkit.prose.strict import STRICT as STRICT
from sarkit.prose.verify import Prose as Prose
from sarkit.prose.verify import check_claims as check_claims
from sarkit.prose.verify import verify as verify
from sarkit.rubrics import rubric_from as rubric_from
from sarkit.rubrics.changes import extended as extended
from sarkit.rubrics.changes import reduced as reduced
from sarkit.rubrics.study import grpo_score as grpo_score
from sarkit.rubrics.study import length_penalty as length_penalty
