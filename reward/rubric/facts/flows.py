"""Check who paid whom, which way, where and by what channel, for the transactions that a clause speaks of."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from reward.draft.mentions import START, Amount, Mention, Sentence, Term
from reward.money import CHANNELS
from reward.rubric.facts.binding import in_reach
from reward.rubric.facts.ledger import Group, Ledger

Contradiction = tuple[str, Term, str]  # kind, the words at fault, what the ledger says
WAYS = {"in": "came into the account", "out": "left the account", "other": "moved between other parties"}
SIGNS = {" -": "out", " +": "in"}
NAME_LINK = re.compile(r",? (?:and|&) |, |[、和及与]")
CHANNEL_BEFORE = re.compile(
    r" (?:(?:deposit|withdrawal|transfer|payment|credit)s? )?(?:of |for )?"
)  # "a wire| of |$500"
CHANNEL_AFTER = re.compile(
    r" (?:(?:was |were )?(?:sent |paid |received |deposited )?(?:in|by|via) )?"
)  # "$500| in |cash"


def contradictions(
    sentence: Sentence, group: Group, terms: Sequence[Term], cores: Sequence[Mention], ledger: Ledger
) -> Iterator[Contradiction]:
    """A claim is false only if nothing said of the same thing agrees with the ledger."""
    close = [term for term in terms if in_reach(sentence, term, cores)]
    label = ", ".join(t.id for t in group.transactions[:3])
    first = group.transactions[0]
    route = f"{label} went from {first.sender or 'cash'} to {first.receiver or 'cash'}"
    names = [term for term in close if term.kind in ("party", "account", "self")]
    names = [term for term in names if term.role or not term.short]
    others = [term for term in names if _party(term, group) != group.account]
    named = any(
        term.value in group.by("party") for term in sentence.of_kind("party", "account") if term.value != group.account
    )

    agreed = {t.role for t in names if t.role and not _listed_with(sentence, t, group).isdisjoint(group.by(t.role))}
    miscast = [
        term
        for term in names
        if term.role
        and term.role not in agreed
        and None not in group.by(term.role)
        and not (agreed and _is_next_hop(term, group, ledger))
    ]
    strangers = [term for term in close if term.kind == "stranger" and term.role and not _after_the(sentence, term)]
    if _signed_as_it_moved(sentence, group, cores):  # "-$500, olives from Vale": the sign is the claim about direction
        miscast = [term for term in miscast if _party(term, group) not in group.by("party")]
    if miscast:
        yield "direction" if _party(miscast[0], group) in group.by("party") else "party", miscast[0], route
    elif others and not named and not any(_is_next_hop(term, group, ledger) and not term.role for term in others):
        yield "party", others[0], route
    elif strangers and not named:
        yield "party", strangers[0], route

    ways = [term for term in close if term.kind in ("direction", "verb") and not term.role]
    claimed = {_way(sentence, term) for term in ways}
    directions = group.by("direction")
    if ways and not miscast and "" not in claimed and "other" not in directions and claimed.isdisjoint(directions):
        # "deposited into Larkspur's account" is told from the other side
        payee_named = any(term.role == "receiver" and term.value in group.by("receiver") for term in others)
        if not payee_named or claimed == {"out"}:
            yield "direction", ways[0], f"{label} {WAYS[first.direction(group.account)]}"

    places = [term for term in close if term.kind in ("place", "strange-place") and not term.short]
    known = group.by("place")
    if places and known and not any(term.value in known for term in sentence.of_kind("place") if term in terms):
        yield "party", places[0], f"{label} took place at {next(iter(known))}"

    channels = group.by("channel")
    if all(channel in CHANNELS for channel in channels):
        beside = [t for t in close if t.kind == "channel" and any(_beside(sentence, t, core) for core in cores)]
        if beside and not any(term.value in channels for term in close if term.kind == "channel"):
            yield "channel", beside[0], f"{label} moved by {first.channel}"


def _party(term: Term, group: Group) -> str:
    return group.account if term.kind == "self" else term.value


def _signed_as_it_moved(sentence: Sentence, group: Group, cores: Sequence[Mention]) -> bool:
    signs = {SIGNS.get(sentence.before(core, 2)) for core in cores if isinstance(core, Amount)}
    return not signs.isdisjoint(group.by("direction"))


def _listed_with(sentence: Sentence, term: Term, group: Group) -> set[str]:
    """In `Ana and Ben sent`, the role is Ana's too."""
    run: list[Term] = []
    for name in sentence.of_kind("party", "account", "self"):
        if run and not NAME_LINK.fullmatch(sentence.low, run[-1].end, name.start):
            if term in run:
                break
            run = []
        run.append(name)
    return {_party(name, group) for name in run}


def _after_the(sentence: Sentence, term: Term) -> bool:
    return sentence.before(term, 4) == "the "


def _is_next_hop(term: Term, group: Group, ledger: Ledger) -> bool:
    """`The funds from Orchid went to Larkspur [T003]` follows the money through the account."""
    dealings = ledger.all.by("party").get(term.value)
    if not dealings or term.value == group.account:
        return False
    ways = group.by("direction")
    upstream = term.role != "receiver" and "in" not in ways and term.value in dealings.by("sender")
    downstream = term.role != "sender" and "out" not in ways and term.value in dealings.by("receiver")
    return upstream or downstream


def _way(sentence: Sentence, term: Term) -> str:
    """`was sent` says nothing about the direction."""
    if term.kind == "direction":
        return term.value
    return "in" if term.value == "receiver" else "" if sentence.quote(term).isascii() else "out"


def _beside(sentence: Sentence, channel: Term, core: Mention) -> bool:
    if not isinstance(core, Amount):
        return False
    if channel.start < core.start:
        return bool(CHANNEL_BEFORE.fullmatch(sentence.low, channel.end, core.start))
    return bool(CHANNEL_AFTER.fullmatch(sentence.low, core.end, channel.start))


def claimed_way(sentence: Sentence, amount: Amount) -> Term | None:
    """The one direction word in an amount's own clause, as in `outgoing wires totaling $241,700`."""
    index = bisect_left(sentence.amounts, amount.start, key=START)
    left = sentence.amounts[index - 1].end if index else 0
    right = sentence.amounts[index + 1].start if index + 1 < len(sentence.amounts) else len(sentence.low)
    left = max(left, sentence.low.rfind(",", left, amount.start))
    right = comma if (comma := sentence.low.find(",", amount.end, right)) >= 0 else right
    found = [
        t for t in sentence.of_kind("direction", "verb") if left <= t.start < right and in_reach(sentence, t, [amount])
    ]
    plain = all(term.kind == "direction" and not term.role for term in found)
    return found[0] if plain and len({term.value for term in found}) == 1 else None
