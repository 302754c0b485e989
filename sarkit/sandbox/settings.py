"""What can be set in a run of the sandbox."""

from pydantic import ConfigDict, Field

from reward.case import Record
from reward.rubric.groups import DECISION_WEIGHT, Credit


class Settings(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    slip: float = Field(0.05, ge=0, le=1)  # the chance that the writer gets an amount wrong
    credit: Credit = "plain"
    decision_weight: float = Field(DECISION_WEIGHT, ge=0, le=1e6)  # of a right decision, under split credit
    scale: bool = True  # divide a group's advantages by its deviation
    beta: float = Field(0.0, ge=0, le=1e6)  # the weight of the KL term, which pulls toward the untrained policy
    clip: float = Field(0.2, gt=0)
    steps: int = Field(150, ge=0)
    prompts_per_step: int = Field(6, ge=1)
    group_size: int = Field(8, ge=2)
    updates: int = Field(2, ge=1)  # on each step's samples; in the first, the ratio is 1 and nothing is clipped
    learning_rate: float = Field(0.05, gt=0, le=10)
    test_count: int = Field(200, ge=1)  # of generated cases
