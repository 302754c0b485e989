"""What checking a draft found."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property

from reward.draft.mentions import Amount, Date, Day, Mention, Sentence


@dataclass(slots=True, eq=False)
class Claim:
    kind: str
    sentence: Sentence
    mention: Mention
    detail: str = ""  # what the ledger says instead; empty when the claim is true
    about: tuple[str, ...] = ()  # transaction ids

    @property
    def quote(self) -> str:
        return self.sentence.quote(self.mention)

    @property
    def identity(self) -> Hashable:
        """The same false claim, made twice or spelt twice, counts once."""
        if isinstance(self.mention, Amount):
            return self.kind, self.mention.value, self.about
        value = self.mention.readings[0][1:] if isinstance(self.mention, Date) else self.quote.lower()
        return self.kind, value, self.about


@dataclass
class Facts:
    """The sets hold transaction ids."""

    claims: list[Claim] = field(default_factory=list)
    amounts: set[str] = field(default_factory=set)  # amount stated correctly
    dates: set[str] = field(default_factory=set)  # date stated correctly
    supported: set[str] = field(default_factory=set)  # cited by an anchor that has a true figure beside it
    anchored: set[str] = field(default_factory=set)
    reported: set[str] = field(default_factory=set)  # cited or stated, and not as innocent
    periods: list[tuple[Sentence, tuple[Day, Day]]] = field(default_factory=list)
    days: list[tuple[Sentence, Day]] = field(default_factory=list)

    @cached_property
    def _false(self) -> list[Claim]:
        found: dict[Hashable, Claim] = {}
        for claim in self.claims:
            if claim.detail:
                found.setdefault(claim.identity, claim)
        return list(found.values())

    def false(self, *kinds: str) -> list[Claim]:
        """The distinct false claims, of some kinds or of all."""
        return [claim for claim in self._false if not kinds or claim.kind in kinds]
