"""The readings of one number in its clause, likeliest first. The words may allow several, and any one will do."""

import re
from decimal import Decimal

from sarkit.prose.draft.claims import (
    Clause,
    Every,
    Figure,
    Gap,
    Query,
    Quoted,
    Row,
    Rows,
    Share,
    Statement,
    Time,
    Value,
)
from sarkit.prose.draft.leads import VERBS, is_filler, strength
from sarkit.prose.draft.mentions import Number
from sarkit.prose.draft.pieces import Piece, value_is

RELATIONS = {"": "=", "over": ">", "under": "<", "at least": ">=", "at most": "<="}
OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
FLOW = frozenset(["anchor", "direction", "booking", "verb", "channel", "place", "strange-place", "party"])
TRANSACTIONS = frozenset(["transactions", "payments"])
RATES = frozenset(["month", "year", "day"])
OF_THE_LEDGER = frozenset(["sum", "mean", "each", "one", "net", "threshold", "profile", "month"])  # cues
ONE = re.compile(r"\b(?:an?|one|single) (?:[a-z'-]+ ){0,3}(?:(?:of|for) )$|\ban? $")  # a wire of |$9, a |$9 wire
UNREAD_NOUN = re.compile(r"[a-z]{3} of $")  # a penalty of |$9
GAP_BEFORE = re.compile(
    r"\b(?:by(?: no \w+ than)?|(?:fee|commission|cost|loss) of|all but|lost|cost|left (?:it|him"
    r"|her)(?: with)?) (?:only |just )?$|少$"
)
GAP_AFTER = re.compile(r" (?:short|shy|below|under|less|more|above|behind|worse|in fees)\b")
LAG = re.compile(
    r" (?:later|after|earlier|before|apart|prior|between|of (?:receipt|arriv|being|each|the (?:pre|dep|cre|in)))|[后前]"
)
WORTH = re.compile(r"'| of| worth|左右的|的")  # nine months|' pay
NOUN_FOLLOWS = re.compile(r" (?!(?:of|were|was|are|total\w*|for|to|at|on|in|from|went|more)\b)[a-z]")


def value_of(number: Number, rounded: bool = False) -> Value:
    """`$47K` is a rounding by its form. A mean or a share may be `rounded` to the digits that it shows."""
    relation, step = RELATIONS.get(number.hedge, number.hedge), number.step
    if relation == "about" and number.value:
        step = max(step, Decimal(1).scaleb(int(number.value.normalize().as_tuple().exponent)))
    elif relation == "=" and (rounded or step > 1):
        relation = "about"
    return Value(number.value, relation, step, number.currencies)


def is_negated(piece: Piece, number: Number) -> bool:
    """Whether a negation governs a figure, as in `did not total $9`, and not in `did not explain the $9`."""
    if "not" not in piece.kinds:
        return False
    mentions = piece.mentions
    for at in range(mentions.index(number), 0, -1):
        before = mentions[at - 1]
        if (
            strength(mentions[at].lead)
            or not is_filler(mentions[at].lead)
            or (isinstance(before, Number) and before.value > 1)
        ):
            return False
        if before.kind == "not":
            return True
    return False


def is_counted(piece: Piece) -> bool:
    return any(
        n.kind == "count" and n.value > 1 and not (n.of == "party" and "through" in n.lead) for n in piece.numbers
    )


def amount_statements(clause: Clause, piece: Piece, amount: Number, cues: frozenset[str]) -> list[Statement]:
    sentence, value, negated = piece.sentence, value_of(amount), is_negated(piece, amount)
    picks_rows = is_counted(piece) or "sum" in piece.values
    if amount.until:
        return _range(clause, piece, amount, amount.until, negated, picks_rows)
    if amount.hedge == "figures" and any(
        amount.value <= n.value < amount.value * 10 for n in sentence.amounts if n.end + 2 == amount.start
    ):
        return []  # $9,500 (four figures)
    if value.is_bound and negated:  # none over $1,000
        value, negated, cues = value._replace(relation=OPPOSITES[value.relation]), False, cues | {"all"}
    if "all" in cues and "sum" not in cues and value.relation not in ("=", "about"):
        cues |= {"each"}
    if GAP_AFTER.match(sentence.low, amount.end):
        cues = frozenset(["net"])
    elif not cues and ONE.search(sentence.before(amount)) and any(term.form == "one" for term in piece.terms):
        cues = frozenset(["one"])
    readings = _readings(clause, piece, amount, value, cues)
    described = (term.start for term in piece.terms if term.kind in ("channel", "direction", "noun"))
    if "profile" in cues and amount.lead.endswith("the ") and amount.end + 1 in described:
        readings.append(Row(clause.rows, value))  # against this profile, the $96,820 wire
    if amount.other_value:
        readings += _readings(
            clause, piece, amount, value._replace(number=amount.other_value, step=value.step * 1000), cues
        )
    if picks_rows and any(reading.op == "every" for reading in readings):
        clause.inherits.append(Rows(sizes=(value,)))  # "nine deposits over $9,000" may pick those out
    has_a_topic = clause.rows.accounts or not piece.kinds.isdisjoint(("memo", "noun", "anaphor", "op"))
    is_plain = has_a_topic and not (clause.unread or clause.outside)
    named = clause.flows or is_plain or picks_rows or clause.rows.days or cues & OF_THE_LEDGER
    of_something_else = not cues - {"one"} and UNREAD_NOUN.search(amount.lead) and not is_filler(amount.lead)
    return [Statement(amount, tuple(readings), negated and "profile" not in cues, bool(of_something_else or not named))]


def _is_of_the_profile(clause: Clause, piece: Piece, amount: Number) -> bool:
    """A statement is about the profile if it says so, or if it says nothing of transactions."""
    if amount.cues & {"profile", "income"}:
        return True
    for term in reversed([term for term in piece.sentence.terms if term.start < amount.start]):
        if term.value in ("profile", "income"):
            return True
        if term.kind in VERBS or term.value == "sum":  # it expects little, yet deposits totaled
            break
    return not clause.flows and amount.cues.isdisjoint(("sum", "each", "mean"))


def _readings(clause: Clause, piece: Piece, amount: Number, value: Value, cues: frozenset[str]) -> list[Query]:
    rows, counted, sentence = clause.rows, is_counted(piece), piece.sentence
    bare = value._replace(relation="=") if value.is_bound else value
    row, total, every = Row(rows, value), Figure("sum", rows, value), Every(rows, value)
    profile, threshold = Quoted("profile" if cues & {"profile", "income"} else "note", bare), Quoted("threshold", bare)
    periodic: list[Query] = []
    if cues & RATES:
        periodic = [
            Quoted("yearly profile" if "year" in cues else "monthly profile", bare),
            Figure("monthly", rows, value_of(amount, True)),
        ]
    if "profile" in cues and not rows.ids:
        return [profile, *periodic[:1]]
    if "threshold" in cues and "sum" not in cues and not (value.is_bound and (counted or "each" in cues)):
        return [threshold] if value.is_bound else [threshold, row]
    readings: list[Query]
    if "mean" in cues:
        readings = [Figure("mean", rows, value_of(amount, rounded=True)), *periodic, profile]
    elif "each" in cues and ("sum" not in cues or value.is_bound):
        readings = [every] if counted or value.relation not in ("=", "about") else [row, *periodic]
    elif "sum" in cues:
        readings = [total, *periodic, every] if "each" in cues else [total, *periodic]
    elif "income" in cues and not (rows.ids or rows.days or rows.parties or counted):
        readings = [profile, row, total, *periodic]
    elif periodic:
        readings = [row, profile, *periodic] if clause.flows else [profile, row, *periodic]
    elif "one" in cues and not value.is_bound:
        readings = [row]
    elif counted or (value.is_bound and "sum" in piece.values):
        readings = [every, total] if value.is_bound else [total, every]
    else:
        readings = [row, total, threshold] if value.is_bound else [row, total]
    if not (rows.ids or rows.days):  # it may be a figure of the profile or of a memo
        of_profile = any(term.value in ("profile", "income") for term in sentence.terms)
        if of_profile or not (clause.flows or "each" in cues):
            readings.insert(
                len(readings) if cues & {"sum", "each", "mean"} or clause.flows else 0, Quoted("note", bare)
            )
    in_a_later_cell = amount.lead == " | " and amount is not sentence.amounts[0]
    if "net" in cues or in_a_later_cell or GAP_BEFORE.search(sentence.before(amount)):
        readings.insert(0 if "net" in cues and "sum" not in cues else len(readings), Gap("difference", bare))
    elif not (any(rows) or cues or clause.inherits or value.is_bound):
        readings.append(Gap("net", value))
    if _is_of_the_profile(clause, piece, amount):
        return readings
    of_a_memo = Quoted("memo", bare)
    return [of_a_memo if r.op == "note" else r for r in readings if not r.op.endswith("profile")]


def _range(clause: Clause, piece: Piece, low: Number, high: Number, negated: bool, picks_rows: bool) -> list[Statement]:
    """`Ranged from` gives the extremes. `Between` may give round bounds, and so may a figure such as a threshold."""
    if negated:  # no deposit fell between $5,000 and $10,000
        clause.denies = True
        rows = clause.rows.having("sizes", Value(low.value, ">"), Value(high.value, "<"))
        return [Statement(low, (Figure("count", rows, Value(Decimal(0))),))]
    statements, bounds = [], []
    for end, op, relation in ((low, "min", ">="), (high, "max", "<=")):
        value = value_of(end)
        bounds.append(value._replace(relation=relation))
        digits = min(len(f"{near:.0f}".rstrip("0")) for near in (end.value, end.value + 1))  # $9,999 is round too
        is_round = (digits == 1 and end.value >= 9000) or (
            digits <= 2 and "between" in low.lead and "range" not in low.cues
        )
        readings: list[Query] = [] if "profile" in low.cues else [Figure(op, clause.rows, value)]
        if readings and is_round:
            readings.append(Every(clause.rows, bounds[-1]))
        if not readings or _is_of_the_profile(clause, piece, low):
            readings.append(Quoted("profile", value))
        statements.append(Statement(end, tuple(readings)))
    if picks_rows:
        clause.inherits.append(Rows(sizes=tuple(bounds)))
    return statements


def count_statements(clause: Clause, piece: Piece, count: Number) -> list[Statement]:
    """A count is exact, unless it is of some of the rows and the words do not say which: `two on the same day`."""
    if count.of == "remarks" or (count.value == 1 and "|" not in count.lead and not count.lead.endswith("only ")):
        return []
    rows, sentence, with_amount = clause.rows, piece.sentence, "amount" in piece.kinds
    each_time = "each" in piece.values or not piece.values.isdisjoint(("day", "month"))
    narrowed = bool(rows.ids or rows.days or rows.periods or rows.parties or rows.places) and not each_time
    of_some = (
        each_time or not piece.kinds.isdisjoint(("later", "part")) or ((count.partial or not count.of) and not narrowed)
    )
    at_least = Value(count.value, ">=")
    is_exact = (with_amount or not of_some) and not (count.until or count.of == "occasions" or is_negated(piece, count))
    ops = {"transactions": ["count"], "occasions": ["count"], "": ["count", "party"]}.get(count.of, [count.of])
    readings: list[Query] = [Figure(op, rows, value_of(count) if is_exact else at_least) for op in ops]
    if not with_amount and _may_be_of_some(clause, piece, count, narrowed):
        readings.append(Figure(ops[0], rows, at_least))
    flows = bool(piece.kinds & FLOW or piece.values & TRANSACTIONS)
    vague = not (flows or with_amount or count.of == "place") or not (count.of or narrowed or with_amount)
    if not count.of and NOUN_FOLLOWS.match(sentence.low, count.end) and "sum" not in piece.values:
        vague = True  # "three convictions" can be true of the rows only in a sentence about them
        readings = (
            readings if any(m.kind in FLOW or m.kind in ("amount", "noun", "date") for m in sentence.mentions) else []
        )
    is_unnamed = not count.of and sentence.low.startswith(("人", "名"), count.end)
    if not with_amount and (
        is_unnamed or piece.kinds.isdisjoint(("direction", "channel", "booking", "verb", "anchor"))
    ):
        readings.append(Quoted("number", count.value))
    return [Statement(count, tuple(readings) or (Quoted("number", count.value),), vague=vague)]


def _may_be_of_some(clause: Clause, piece: Piece, count: Number, narrowed: bool) -> bool:
    """`Two ordinary wage payments`, `seven individuals`: the reader cannot tell which rows are of that sort."""
    if count.of == "place":
        return clause.unread or not (clause.flows or clause.rows.places)
    for mention in piece.mentions[piece.mentions.index(count) + 1 :]:
        if not is_filler(mention.lead):
            return True
        if getattr(mention, "form", "") == "many":
            break
    return count.of == "party" or (not narrowed and (count.of != "transactions" or count.lead.endswith("其中")))


def measure_statements(clause: Clause, piece: Piece, number: Number, whole: Rows) -> list[Statement]:
    """A share, a multiple or a duration. Any other number must be quoted from the case."""
    sentence = piece.sentence
    quoted = Quoted("number", number.value) if number.value >= 0 else Quoted("words", sentence.quote(number))
    if number.kind == "number":
        return [Statement(number, (quoted,), vague=True)]
    if number.value == 1 and sentence.low.startswith("'s", number.end):
        return []  # one day's cash
    value = value_of(number, rounded=number.kind != "duration")
    if value.is_bound and is_negated(piece, number):
        value = value._replace(relation=OPPOSITES[value.relation])
    ends = [(number, value)]
    if number.until:
        ends = [(number, value._replace(relation=">=")), (number.until, value_of(number.until)._replace(relation="<="))]
    if number.kind != "duration":
        return [Statement(end, (*_ratio(clause, piece, number, value, whole), quoted)) for end, value in ends]
    of_rows = any(
        m.kind != "party" and (m.kind in FLOW or m.kind in ("amount", "part", "noun")) for m in sentence.mentions
    )
    vague = not of_rows or "window" in piece.values
    return [Statement(end, (*_duration(clause, piece, number, value), quoted), vague=vague) for end, value in ends]


def _ratio(clause: Clause, piece: Piece, number: Number, value: Value, whole: Rows) -> list[Query]:
    if number.kind == "percent":
        value = value._replace(number=value.number / 100, step=value.step / 100)
    of_profile = number.kind == "times" or not piece.values.isdisjoint(("profile", "income"))
    wholes = [None, whole] if of_profile else [whole]
    return [Share(clause.rows, rows, value) for rows in wholes]


def _duration(clause: Clause, piece: Piece, number: Number, value: Value) -> list[Query]:
    low, end, unit = piece.sentence.low, (number.until or number).end, number.of
    if unit == "day" and not number.until and number.lead.split()[-1:] == ["on"]:  # on three separate days
        return [Figure("day", clause.rows.only("directions", "channels"), value._replace(relation=">="))]
    if low.endswith(("next ", "following "), 0, number.start):
        value = value._replace(relation="<=")
    op = "lag" if LAG.match(low, end) and not value.is_bound else "either"
    op = "apart" if low.startswith(" apart", end) or low.endswith("every ", 0, number.start) else op
    readings: list[Query] = [Time(op, unit, value)]
    if any(value_is(mention, "occasions") for mention in piece.mentions):  # each round took three days
        readings.append(Time("span", unit, value._replace(relation=">=")))
    if unit in ("month", "year") and (WORTH.match(low, end) or not piece.values.isdisjoint(("profile", "income"))):
        months = Decimal(12 if unit == "year" else 1)
        readings.append(Share(clause.rows, None, Value(value.number * months, "about", months)))
    return readings
