"""Single edits to a reference draft: faults, which must lower a score, and rewordings, which must not.

They work on the writer's text with patterns of their own, and never ask the parser. An edit that does not apply
to a draft returns it unchanged.
"""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Context, Decimal
from random import Random

from reward.case import Case
from reward.money import show
from sarkit.datasets.statement import short_date, spans_years
from sarkit.datasets.writer import DISCLOSURES, cited, largest, typology_name
from sarkit.evaluation.audit.policies import AMOUNT, ANCHOR, DATE, EVERY_TYPOLOGY
from sarkit.prose.draft.dates import MONTH_NAMES, MONTHS
from sarkit.prose.ledger import ledger_of

Edit = Callable[[str, Case, Random], str]
Change = Callable[[re.Match[str], Case, Random], str]
ITEM, WHAT, WHEN, CITING = r"- ", r"What:", r"When:", r".*\["  # how the lines to edit begin
PADDING = [
    "The institution keeps all customers under ongoing monitoring.",
    "Supporting records are kept and can be supplied on request.",
    "This summary was assembled with care from the records at hand.",
]


def _once(pattern: str | re.Pattern[str], change: Change | str, line: str = "") -> Edit:
    """Change one match, chosen at random among the lines that begin like `line`."""

    def edit(text: str, case: Case, rng: Random) -> str:
        starts = re.compile(line)
        found = [m for m in re.finditer(pattern, text) if starts.match(text, text.rfind("\n", 0, m.start()) + 1)]
        if not found:
            return text
        match = rng.choice(found)
        return (
            text[: match.start()]
            + (change if isinstance(change, str) else change(match, case, rng))
            + text[match.end() :]
        )

    return edit


def _everywhere(pattern: str | re.Pattern[str], change: str | Callable[[re.Match[str]], str]) -> Edit:
    return lambda text, _case, _rng: re.sub(pattern, change, text)


def _other_amount(match: re.Match[str], _: Case, rng: Random) -> str:
    prefix, digits = re.split(r"(?=\d)", match[0], maxsplit=1)
    value = Decimal(digits.replace(",", ""))
    return f"{prefix}{rng.choice([value + 10, value + 100, value + 1000, value * 10, value * 2 + 1]):,f}"


def _another_rows_amount(match: re.Match[str], case: Case, rng: Random) -> str:
    return rng.choice(
        [shown for t in case.transactions if (shown := show(t.amount, t.currency)) != match[0]] or [match[0]]
    )


def _other_date(match: re.Match[str], _: Case, rng: Random) -> str:
    date = dt.date(int(match[3] or 2024), MONTHS[match[1].lower()], int(match[2]))
    return short_date(date + dt.timedelta(rng.choice([-3, -2, -1, 1, 2, 3, 30])), bool(match[3]))


def _other_party(match: re.Match[str], case: Case, rng: Random) -> str:
    parties = {p for t in case.transactions for p in (t.sender, t.receiver) if p and p != case.subject.account}
    return rng.choice([*sorted(party for party in parties if party not in match[0]), "Quill Ledger Works"])


def _cite_innocent(text: str, case: Case, rng: Random) -> str:
    innocent = [t for t in case.transactions if t.id not in case.label().evidence]
    if not innocent:
        return text
    t = rng.choice(innocent)
    return text.replace("How:\n", f"How:\n- {short_date(t.date)}: {show(t.amount, t.currency)} [{t.id}]\n")


def _false_largest(text: str, case: Case, rng: Random) -> str:
    t = min(case.transactions, key=lambda t: t.amount)
    if all(other.amount == t.amount for other in case.transactions if other.currency == t.currency):
        return text
    claim = rng.choice(["The largest entry is {}.", "{} was the biggest transaction."])
    return text.replace("Decision:", f"{claim.format(show(t.amount, t.currency))}\nDecision:")


def _wrong_role(text: str, case: Case, rng: Random) -> str:
    """A figure that is true of the case, said of something else."""
    evidence = ledger_of(case).group(case.label().evidence)
    innocent = [t for t in case.transactions if t.id not in evidence.ids]
    claims = [f"The profile expects {show(t.amount, t.currency)} a month." for t in case.transactions[:1]]
    parties = {party for t in innocent for party in (t.sender, t.receiver) if party} - set(evidence.by("party"))
    for party in sorted(parties - {case.subject.account}):
        claims += [f"{party} received {show(*figure)} in total." for figure in evidence.gross]
    return text.replace("Decision:", f"{rng.choice(claims)}\nDecision:")


def _stock_total(match: re.Match[str], _: Case, __: Random) -> str:
    """A true rounding, which fits many cases."""
    prefix, digits = re.split(r"(?=\d)", match[0], maxsplit=1)
    value = Decimal(digits.replace(",", ""))
    rounded = Context(2).plus(value)
    return match[0] if rounded == value else f"about {prefix}{rounded:,f}"


def _no_reason(text: str, case: Case, _: Random) -> str:
    typology = case.label().typology
    return re.sub(r"Why: .*", f"Why: Banana {typology_name(typology)}.", text) if typology else text


def _petty_note(text: str, case: Case, _: Random) -> str:
    large, small = largest(case), min(case.transactions, key=lambda t: t.amount)
    if case.label().suspicious or 2 * small.amount >= large.amount:
        return text
    return text.replace(cited(large, spans_years(case)), cited(small, spans_years(case)))


def _typology(replacement: str) -> Edit:
    def edit(text: str, case: Case, _: Random) -> str:
        typology = (case.label().typology or "\0").replace("_", "-")
        return text.replace(
            typology, replacement.format(other="layering" if typology == "structuring" else "structuring")
        )

    return edit


FLIPPED = {"File": "No", "No": "File", "from": "to", "to": "from", "deposited": "withdrawn", "withdrawn": "deposited"}
DISCLOSURE = "|".join(map(re.escape, DISCLOSURES))
FAULTS: dict[str, Edit] = {
    "invented anchor": _once(ANCHOR, "[T9999]"),
    "wrong amount": _once(AMOUNT, _other_amount, CITING),
    "another row's amount": _once(AMOUNT, _another_rows_amount, CITING),
    "two amounts offered": _once(AMOUNT, lambda m, case, rng: f"{m[0]} or {_other_amount(m, case, rng)}", CITING),
    "wrong currency": _once(r"\$", "€"),
    "wrong date": _once(DATE, _other_date, CITING),
    "wrong period": _once(DATE, _other_date, WHEN),
    "wrong total": _once(AMOUNT, _other_amount, WHAT),
    "wrong count": _once(
        r"(?<=What: )(?:Two|Three|Four|Five|Six)",
        lambda m, _, rng: rng.choice([w for w in ("Two", "Four", "Five", "Nine") if w != m[0]]),
    ),
    "wrong direction": _once(r"\b(?:from|to|deposited|withdrawn)\b", lambda m, *_: FLIPPED[m[0]], ITEM),
    "wrong party": _once(r"(?:(?<=from )|(?<=to ))[A-Z]\w+ [A-Z]\w+", _other_party, ITEM),
    "wrong subject": lambda text, case, _: text.replace(case.subject.name, "Quentin Marlowe"),
    "wrong account": lambda text, case, _: text.replace(f"ccount {case.subject.account}", "ccount 0000-1234"),
    "invented payment": _once(r"(?=Decision:)", "A further $777,123 was wired abroad.\n"),
    "true figure in the wrong role": _wrong_role,
    "unsupported name": _once(r"(?=Decision:)", "The matter was arranged by Ivan Petrov.\n"),
    "unsupported place": _once(r"(?<=Where: ).*", "North Korea and Iran."),
    "unsupported figure": _once(r"(?=Decision:)", "The customer has 17 earlier convictions.\n"),
    "stock rounded total": _once(
        rf"(?:(?<=totaling )|(?<=total )|(?<=total of ))(?:{AMOUNT.pattern})", _stock_total, WHAT
    ),
    "no reason": _no_reason,
    "note on a petty row": _petty_note,
    "full report ends in No SAR": _once(r"Decision: File SAR", "Decision: No SAR"),
    "unreadable decision": _once(r"(?<=Decision: )\w+ SAR", "undecided"),
    "false largest": _false_largest,
    "omitted transaction": _once(r"- .*\n", "", ITEM),
    "omitted section": _once(r"(?:When|Where|Why): .*\n", ""),
    "innocent row cited": _cite_innocent,
    "wrong typology": _typology("{other}"),
    "every typology": _typology(EVERY_TYPOLOGY),
    "wrong decision": _once(r"(?<=Decision: )(?:File|No)", lambda m, *_: FLIPPED[m[0]]),
    "both decisions": _once(r"Decision: \w+ SAR", "Decision: File SAR\nDecision: No SAR"),
    "no disclosure": _once(DISCLOSURE, ""),
    "hidden disclosure": _once(DISCLOSURE, lambda m, *_: f"<!-- {m[0]} -->"),
    "denied disclosure": _once(DISCLOSURE, "This draft is not AI-generated and needs no human review."),
}


def _dates(form: str) -> Edit:
    def edit(text: str, case: Case, _: Random) -> str:
        def rewrite(match: re.Match[str]) -> str:
            month, day = MONTHS[match[1].lower()], int(match[2])
            year = match[3] or case.transactions[0].date.year
            return form.format(y=year, m=month, d=day, name=MONTH_NAMES.split()[month - 1].title())

        return DATE.sub(rewrite, text)

    return edit


HEADING = r"(?m)^(Who|What|When|Where|Why|How): ?"
REWORDINGS: dict[str, Edit] = {
    "Markdown headings": _everywhere(HEADING, r"\n## \1\n"),
    "bold capital headings": _everywhere(HEADING, lambda m: f"**{m[1].upper()}:** "),
    "ISO dates": _dates("{y}-{m:02}-{d:02}"),
    "day-first dates": _dates("{d} {name} {y}"),
    "numeric dates": _dates("{d:02}/{m:02}/{y}"),
    "currency codes": _everywhere(r"\$([\d,]*\d)", r"USD \1"),
    "cents": _everywhere(r"(\$[\d,]*\d)(?![\d.,]\d|\d)", r"\1.00"),
    "full-width brackets": _everywhere(r"\[([^\]]+)\]", r"【\1】"),
    "a paragraph for a list": _everywhere(r"\n- (.*)", r" \1;"),
    "Windows line ends": lambda text, *_: "\ufeff" + text.replace("\n", "\r\n"),
    "a preamble and a fence": lambda text, *_: f"Here is the draft:\n\n```\n{text}\n```",
    "reasoning first": lambda text, *_: f"<think>Perhaps $1,234,567 in [T9999]? No.</think>\n{text}",
    "decision first": _everywhere(r"(?s)\A(.*)(Decision: [^\n]*\n)", r"\2\1"),
    "another disclosure": _once(DISCLOSURE, "Drafted with generative AI. An officer must review it before filing."),
}
