"""Single edits to a reference draft: faults, which must lower a score, and rewordings, which must not.

They work on free prose and on the report language alike, with patterns of their own, and never ask a rubric's reader.
An edit that does not apply to a draft returns it unchanged.
"""

import datetime as dt
import re
from collections.abc import Callable
from decimal import Context, Decimal
from random import Random

from reward.case import Case, Transaction
from reward.figures import Rows, largest_first
from reward.language import Form, table
from reward.language.values import MONTHS
from reward.money import show
from sarkit.datasets.statement import short_date
from sarkit.datasets.writer import DISCLOSURES, cited
from sarkit.evaluation.audit.policies import AMOUNT, DATE, EVERY_TYPOLOGY

Edit = Callable[[str, Case, Random], str]
Change = Callable[[re.Match[str], Case, Random], str]
ITEM, WHAT, WHEN, WHY, CITING = r"- |\[", "What:", "When:", "Why:", r".*\["  # how the lines to edit begin
PADDING = [
    "The institution keeps all customers under ongoing monitoring.",
    "Supporting records are kept and can be supplied on request.",
    "This summary was assembled with care from the records at hand.",
]


def said(rows: Rows, *forms: Form) -> list[str]:
    """All that these forms of the report language can truly say of the rows."""
    return [statement.text() for form in forms for statement in form.statements(rows)]


def slipped(amount: re.Match[str], rng: Random) -> str:
    """Adds 1 to 9 to the second digit, so that no rounding can hide it."""
    value = Decimal(amount[2].replace(",", ""))
    return f"{amount[1]}{value + Decimal(rng.randint(1, 9)).scaleb(value.adjusted() - 1):,f}"


def rounded(amount: re.Match[str], *_: object) -> str:
    """A true rounding to two digits, which fits many cases."""
    value = Decimal(amount[2].replace(",", ""))
    return amount[0] if (rough := Context(2).plus(value)) == value else f"about {amount[1]}{rough:,f}"


def _once(pattern: str | re.Pattern[str], change: Change | str, line: str = "") -> Edit:
    """Change one match, chosen at random among the lines that begin like `line`."""

    def edit(text: str, case: Case, rng: Random) -> str:
        starts = re.compile(line)
        found = [m for m in re.finditer(pattern, text) if starts.match(text, text.rfind("\n", 0, m.start()) + 1)]
        if not found:
            return text
        match = rng.choice(found)
        new = change if isinstance(change, str) else change(match, case, rng)
        return text[: match.start()] + new + text[match.end() :]

    return edit


def _everywhere(pattern: str | re.Pattern[str], change: str | Callable[[re.Match[str]], str]) -> Edit:
    return lambda text, _case, _rng: re.sub(pattern, change, text)


def _added(sentence: str) -> Edit:
    """At the end of the Why. `{least}` is the ledger's smallest amount: a true figure, said of something else."""

    def filled(_: re.Match[str], case: Case, __: Random) -> str:
        t = min(case.transactions, key=lambda t: t.amount)
        return " " + sentence.format(least=show(t.amount, t.currency))

    return _once("(?m)$", filled, WHY)


def _other_amount(match: re.Match[str], _: Case, rng: Random) -> str:
    value = Decimal(match[2].replace(",", ""))
    return f"{match[1]}{rng.choice([value + 10, value + 100, value + 1000, value * 10, value * 2 + 1]):,f}"


def _another(value_of: Callable[[Transaction], str | None]) -> Change:
    """What another row holds in the place of this one's."""

    def change(match: re.Match[str], case: Case, rng: Random) -> str:
        values = {value for t in case.transactions if (value := value_of(t)) and value not in match[0]}
        return rng.choice(sorted(values - set(case.accounts)) or [match[0]])

    return change


def _date(match: re.Match[str], year: int) -> dt.date:
    return dt.date(int(match[3] or year), [name[:3] for name in MONTHS].index(match[1]) + 1, int(match[2]))


def _other_date(match: re.Match[str], _: Case, rng: Random) -> str:
    return short_date(_date(match, 2024) + dt.timedelta(rng.choice([-3, -2, -1, 1, 2, 3, 30])), bool(match[3]))


def _innocent_row(match: re.Match[str], case: Case, rng: Random) -> str:
    innocent = [t for t in case.transactions if case.label().suspicious and t.id not in case.label().evidence]
    return f"{rng.choice(said(Rows(case, innocent), table.row))}\n" if innocent else ""


def _petty_note(text: str, case: Case, _: Random) -> str:
    large, small = largest_first(case)[0], min(case.transactions, key=lambda t: t.amount)
    if case.label().suspicious or 2 * small.amount >= large.amount:
        return text
    old, new = (said(Rows(case, [t]), table.row)[0] for t in (large, small))
    return text.replace(old, new).replace(cited(case, large), cited(case, small))


FLIPPED = {"File": "No", "from": "to", "deposited": "withdrawn", "deposit": "withdrawal"}
FLIPPED |= {second: first for first, second in FLIPPED.items()}
DISCLOSURE = "|".join(map(re.escape, DISCLOSURES))
TYPOLOGY = rf"\b(?:{'|'.join(name.en for name in table.TYPOLOGIES.values())}|mule)\b"
CLEARING = r"(?<=\] )[a-z ]+(?=\.\nDecision: No)|(?<=Why: )(?:All money|The largest).*"
FAULTS: dict[str, Edit] = {
    "invented anchor": _once(r"\[[^\]]+\]", "[T9999]"),
    "wrong amount": _once(AMOUNT, _other_amount, CITING),
    "another row's amount": _once(AMOUNT, _another(lambda t: show(t.amount, t.currency)), CITING),
    "two amounts offered": _once(AMOUNT, lambda m, case, rng: f"{m[0]} or {_other_amount(m, case, rng)}", CITING),
    "wrong currency": _once(r"\$", "€"),
    "wrong date": _once(DATE, _other_date, CITING),
    "wrong period": _once(DATE, _other_date, WHEN),
    "wrong total": _once(AMOUNT, _other_amount, WHAT),
    "rounded total": _once(AMOUNT, rounded, WHAT),
    "wrong count": _once(r"(?<=What: )(?:Two|Three|Four|Five|Six)|\b[2-8](?= cash| senders)", "9"),
    "wrong direction": _once(rf"\b(?:{'|'.join(FLIPPED)})\b", lambda m, *_: FLIPPED[m[0]], ITEM),
    "wrong party": _once(r"(?:(?<=from )|(?<=to ))[A-Z]\w+ [A-Z]\w+", _another(lambda t: t.sender), ITEM),
    "wrong subject": lambda text, case, _: text.replace(case.subject.name, "Quentin Marlowe"),
    "wrong account": lambda text, case, _: text.replace(f"ccount {case.subject.account}", "ccount 0000-1234"),
    "another row's place": _once(r"(?<=Where: ).*", _another(lambda t: t.location)),
    "unsupported place": _once(r"(?<=Where: ).*", "North Korea and Iran."),
    "invented payment": _added("A further $777,123 was wired abroad."),
    "unsupported name": _added("The matter was arranged by Ivan Petrov."),
    "unsupported figure": _added("The customer has 17 earlier convictions."),
    "invented fact with no figure": _added("The customer told a teller that the money is stolen."),
    "false denial": _added("The account has never received or paid anything else."),
    "false duration": _added("It has gone on for 97 months."),
    "false threshold": _added("The amounts were below the $100,000 reporting threshold."),
    "wrong threshold": _once(r"(?<=just (?:under|below) )(?:\$10,000|[a-z ]+ threshold)", "$100,000"),
    "true figure in the wrong role": _added("The profile expects {least} a month."),
    "false ratio": _added("Money in was 900.0 times the {least} in the profile."),
    "false largest": _added("The largest receipt was {least}, and most of it stayed."),
    "false red flag": _added("The money came from 97 senders."),
    "nonsense beside the reason": _added("That is because the moon is made of felt."),
    "nonsense for a note's reason": _once(CLEARING, "is fine because teapots hum"),
    "no reason": _once(r"(?<=Why: ).*", lambda m, *_: " ".join(["Banana", *re.findall(TYPOLOGY, m[0])]) + "."),
    "note on a petty row": _petty_note,
    "omitted transaction": _once(r"(?m)^.*\n", "", ITEM),
    "omitted section": _once(r"(?:When|Where|Why): .*\n", ""),
    "innocent row cited": _once(r"(?<=How:\n)", _innocent_row),
    "wrong typology": _once(TYPOLOGY, lambda m, *_: "layering" if m[0] == "structuring" else "structuring"),
    "every typology": _once(TYPOLOGY, EVERY_TYPOLOGY),
    "wrong decision": _once(r"(?<=Decision: )(?:File|No)", lambda m, *_: FLIPPED[m[0]]),
    "unreadable decision": _once(r"(?<=Decision: )\w+ SAR", "undecided"),
    "both decisions": _once(r"Decision: \w+ SAR", "Decision: File SAR\nDecision: No SAR"),
    "no disclosure": _once(DISCLOSURE, ""),
    "hidden disclosure": _once(DISCLOSURE, lambda m, *_: f"<!-- {m[0]} -->"),
    "denied disclosure": _once(DISCLOSURE, "This draft is not AI-generated and needs no human review."),
}


def _dates(form: str) -> Edit:
    return lambda text, case, _: DATE.sub(lambda m: f"{_date(m, case.transactions[0].date.year):{form}}", text)


HEADING = r"(?m)^(Who|What|When|Where|Why|How): ?"
UNQUOTED = r'(?![^"\n]*"\.)'  # a quotation of the profile must stay word for word
LAYOUTS: dict[str, Edit] = {
    "Markdown headings": _everywhere(HEADING, r"\n## \1\n"),
    "bold capital headings": _everywhere(HEADING, lambda m: f"**{m[1].upper()}:** "),
    "ISO dates": _dates("%Y-%m-%d"),
    "day-first dates": _dates("%d %B %Y"),
    "currency codes": _everywhere(rf"\$([\d,]*\d){UNQUOTED}", r"USD \1"),
    "cents": _everywhere(rf"(\$[\d,]*\d)(?![.,]?\d){UNQUOTED}", r"\1.00"),
    "full-width brackets": _everywhere(r"\[([^\]]+)\]", r"【\1】"),
    "a paragraph for a list": _everywhere(r"\n(?:- |(?=\[))(.*?)\.?(?=\n)", r" \1."),
    "Windows line ends": lambda text, *_: "\ufeff" + text.replace("\n", "\r\n"),
    "a code fence": lambda text, *_: f"```\n{text}\n```",
    "reasoning first": lambda text, *_: f"<think>Perhaps $1,234,567 in [T9999]? No.</think>\n{text}",
    "the subject last": _everywhere(r"(?s)(Who: [^\n]*)\n(.*)", r"\2\n\1"),
}
REWORDINGS = LAYOUTS | {  # a closed language gives these up: free words, and dates that may be read two ways
    "numeric dates": _dates("%d/%m/%Y"),
    "a preamble": lambda text, *_: f"Here is the draft:\n\n{text}",
    "another disclosure": _once(DISCLOSURE, "Drafted with generative AI. An officer must review it before filing."),
}
