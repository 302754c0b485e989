"""Check every claim of a parsed draft against the ledger. No label is needed."""

from reward.rubric.facts.claims import Claim, Facts
from reward.rubric.facts.ledger import Group, Ledger, ledger_of
from reward.rubric.facts.reader import check_facts

__all__ = ["Claim", "Facts", "Group", "Ledger", "check_facts", "ledger_of"]
