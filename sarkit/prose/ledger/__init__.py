"""Select a ledger's rows, and judge a claim on them. Nothing here reads a draft's text or a label."""

from sarkit.prose.ledger.index import Group, Ledger, ledger_of
from sarkit.prose.ledger.judge import Ruling, judge

__all__ = ["Group", "Ledger", "Ruling", "judge", "ledger_of"]
