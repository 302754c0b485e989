"""The readings of one number in its clause, likeliest first. The words may allow several, and any one will do."""

import re
from decimal import Decimal

from sarkit.prose.draft.claims import Clause, Every, Figure, Gap, Quoted, Row, Rows, Share, Statement, Time, Value
from sarkit.prose.draft.leads import is_filler, strength
from sarkit.prose.draft.mentions import Number
from sarkit.prose.draft.pieces import Piece

RELATIONS = {"": "=", "over": ">", "under": "<", "at least": ">=", "at most": "<="}
OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
FLOW = frozenset(["anchor", "direction", "booking", "verb", "channel", "place", "strange-place", "party"])
TRANSACTIONS = frozenset(["transactions", "payments"])
RATES = frozenset(["month", "year", "day"])
EXPECTED = frozenset(["profile", "income"])
OF_THE_LEDGER = frozenset(["sum", "mean", "each", "one", "net", "threshold", "profile", "month"])  # cues
ONE = re.compile(r"\b(?:an?|one|single) (?:[a-z'-]+ ){0,3}(?:(?:of|for) )$|\ban? $")  # a wire of |$9, a |$9 wire
UNREAD_NOUN = re.compile(r"[a-z]{3} of $")  # a penalty of |$9
GAP_BEFORE = re.compile(r"\b(?:by(?: no \w+ than)?|(?:fee|commission|cost|loss) of|all but|lost|cost) (?:only )?$|少$")
GAP_AFTER = re.compile(r" (?:short|shy|below|under|less|more|above|behind|worse|in fees)\b")
LAG = re.compile(r" (?:later|after|earlier|before|apart|prior|between|of (?:receipt|arriv|being|each|the ))|[后前]")
WORTH = re.compile(r"'| of| worth|左右的|的")  # nine months|' pay
NOUN_FOLLOWS = re.compile(r" (?!(?:of|were|was|are|total\w*|for|to|at|on|in|from|went|more)\b)[a-z]")
Readings = list[Row | Every | Figure | Gap | Time | Share | Quoted]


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
    for at in range(piece.mentions.index(number), 0, -1) if "not" in piece.kinds else ():
        before, lead = piece.mentions[at - 1], piece.mentions[at].lead
        if strength(lead) or not is_filler(lead) or (isinstance(before, Number) and before.value > 1):
            return False
        if before.kind == "not":
            return True
    return False


def amount_statements(clause: Clause, piece: Piece, amount: Number, cues: frozenset[str]) -> list[Statement]:
    sentence, value, negated = piece.sentence, value_of(amount), is_negated(piece, amount)
    counted = any(number.kind == "count" and number.value > 1 for number in piece.numbers)
    picks_rows = counted or "sum" in piece.values
    if amount.until:
        return _range(clause, piece, amount, amount.until, picks_rows)
    if value.is_bound and negated:  # none over $1,000
        value, negated, cues = value._replace(relation=OPPOSITES[value.relation]), False, cues | {"all"}
    if "all" in cues and "sum" not in cues and value.relation not in ("=", "about"):
        cues |= {"each"}
    if GAP_AFTER.match(sentence.low, amount.end):
        cues = frozenset(["net"])
    elif not cues and ONE.search(sentence.before(amount)) and any(term.form == "one" for term in piece.terms):
        cues = frozenset(["one"])
    values = [value, value._replace(number=amount.other_value)] if amount.other_value else [value]
    readings = [reading for value in values for reading in _readings(clause, piece, amount, value, cues, counted)]
    if picks_rows and readings[0].op == "every":
        clause.inherits.append(Rows(sizes=(value,)))  # "nine deposits over $9,000" may pick those out
    has_a_topic = clause.rows.accounts or not piece.kinds.isdisjoint(("memo", "noun", "anaphor", "op"))
    named = clause.flows or (has_a_topic and piece.is_plain) or picks_rows or clause.rows.days or cues & OF_THE_LEDGER
    of_something_else = not cues - {"one"} and UNREAD_NOUN.search(amount.lead) and not is_filler(amount.lead)
    return [Statement(amount, tuple(readings), negated and "profile" not in cues, bool(of_something_else or not named))]


def _readings(clause: Clause, piece: Piece, amount: Number, value: Value, cues: frozenset[str], many: bool) -> Readings:
    """`many` says that the piece counts several rows."""
    rows, sentence = clause.rows, piece.sentence
    bare = value._replace(relation="=") if value.is_bound else value
    row, total, every = Row(rows, value), Figure("sum", rows, value), Every(rows, value)
    threshold = Quoted("threshold", bare)
    rate = [Quoted("yearly profile" if "year" in cues else "monthly profile", bare)] if cues & RATES else []
    if "profile" in cues and not rows.ids:  # but see "on this profile, the $96,820 wire"
        return [Quoted("profile", bare), *rate, *([row] if amount.lead.endswith("the ") and clause.flows else [])]
    if "threshold" in cues and "sum" not in cues and not (value.is_bound and (many or "each" in cues)):
        return [threshold] if value.is_bound else [threshold, row]
    readings: Readings
    if "mean" in cues:
        readings = [Figure("median" if "median" in sentence.words else "mean", rows, value_of(amount, rounded=True))]
    elif "each" in cues and ("sum" not in cues or value.is_bound):
        readings = [every if many or value.relation not in ("=", "about") else row]
    elif "sum" in cues:
        readings = [total, every] if "each" in cues else [total]
    elif rate or ("one" in cues and not value.is_bound):
        readings = [row]
    elif many or (value.is_bound and "sum" in piece.values):
        readings = [every, total] if value.is_bound else [total, every]
    else:
        readings = [row, total, threshold] if value.is_bound else [row, total]
    readings += [Figure("monthly", rows, value_of(amount, rounded=True))] if rate else []
    is_said_of_rows = cues & {"sum", "each", "mean"} or "booking" in piece.kinds or rows.ids or rows.days
    of_profile = any(term.value in EXPECTED for term in sentence.terms)
    if cues & EXPECTED or (not is_said_of_rows and (rate or of_profile or not clause.flows)):
        at = len(readings) if clause.flows else 0
        readings[at:at] = [Quoted("profile" if cues & EXPECTED else "note", bare), *rate]
    in_a_later_cell = amount.lead == " | " and amount is not sentence.amounts[0]
    if "net" in cues or in_a_later_cell or GAP_BEFORE.search(sentence.before(amount)):
        readings.insert(0 if "net" in cues and "sum" not in cues else len(readings), Gap("difference", bare))
    elif not (any(rows) or cues or clause.inherits or value.is_bound):
        readings.append(Gap("net", value))
    return readings


def _range(clause: Clause, piece: Piece, low: Number, high: Number, picks_rows: bool) -> list[Statement]:
    """`Ranged from` gives the extremes. `Between` may give round bounds, and so may a figure such as a threshold."""
    bounds = value_of(low)._replace(relation=">="), value_of(high)._replace(relation="<=")
    clause.inherits += [Rows(sizes=bounds)] if picks_rows else []
    statements = []
    for end, op, bound in zip((low, high), ("min", "max"), bounds, strict=True):
        digits = min(len(f"{near:.0f}".rstrip("0")) for near in (end.value, end.value + 1))  # $9,999 is round too
        readings: Readings = [] if "profile" in low.cues else [Figure(op, clause.rows, value_of(end))]
        if readings and ((digits == 1 and end.value >= 9000) or (digits <= 2 and "between" in low.lead)):
            readings.append(Every(clause.rows, bound))
        if not clause.flows or any(term.value in EXPECTED for term in piece.sentence.terms):
            readings.append(Quoted("profile", value_of(end)))
        statements.append(Statement(end, tuple(readings)))
    return statements


def count_statements(clause: Clause, piece: Piece, count: Number) -> list[Statement]:
    """A count is exact, unless it may be of some rows that the reader cannot tell: `two on the same day`."""
    if count.of == "remarks" or (count.value == 1 and "|" not in count.lead and not count.lead.endswith("only ")):
        return []
    rows, sentence, with_amount = clause.rows, piece.sentence, "amount" in piece.kinds
    narrowed = bool(rows.ids or rows.days or rows.periods or rows.parties or rows.places)
    ops = {"transactions": ["count"], "occasions": ["count"], "": ["count", "party"]}.get(count.of, [count.of])
    readings: Readings = [Figure(op, rows, value_of(count)) for op in ops]
    is_of_some = piece.values & {"each", "day", "month"} or piece.kinds & {"later", "part"} or count.of == "party"
    described = not all(is_filler(m.lead) for m in piece.mentions[piece.mentions.index(count) + 1 :][:2])
    is_of_some = is_of_some or described or (not narrowed and (count.partial or count.of in ("", "place")))
    is_told = any(n.kind == "amount" and (piece.is_plain or not value_of(n).is_bound) for n in piece.numbers)
    may_be_more = (is_of_some or with_amount) and not is_told
    if may_be_more or count.until or count.of == "occasions" or is_negated(piece, count):
        readings += [Figure(op, rows, Value(count.value, ">=")) for op in ops]
    flows = bool(piece.kinds & FLOW or piece.values & TRANSACTIONS)
    vague = not (flows or with_amount or count.of == "place") or not (count.of or narrowed or with_amount)
    if not count.of and NOUN_FOLLOWS.match(sentence.low, count.end) and "sum" not in piece.values:
        vague = True  # "three convictions" can be true of the rows only in a sentence about them
        readings *= any(m.kind in FLOW or m.kind in ("amount", "noun", "date") for m in sentence.mentions)
    if not readings or not (with_amount or (flows and count.of)):
        readings.append(Quoted("number", count.value))
    return [Statement(count, tuple(readings), vague=vague)]


def measure_statements(clause: Clause, piece: Piece, number: Number, whole: Rows) -> list[Statement]:
    """A share, a multiple or a duration. Any other number must be quoted from the case."""
    sentence = piece.sentence
    quoted = Quoted("number", number.value) if number.value >= 0 else Quoted("words", sentence.quote(number))
    if number.kind == "number":
        return [Statement(number, (quoted,), vague=True)]
    value = value_of(number, rounded=number.kind != "duration")
    if value.is_bound and is_negated(piece, number):
        value = value._replace(relation=OPPOSITES[value.relation])
    ends = [(number, value)]
    if number.until:
        ends = [(number, value._replace(relation=">=")), (number.until, value_of(number.until)._replace(relation="<="))]
    if number.kind != "duration":
        return [Statement(end, (*_ratio(clause, piece, number, value, whole), quoted)) for end, value in ends]
    of_rows = {mention.kind for mention in sentence.mentions} & (FLOW - {"party"} | {"amount", "part", "noun"})
    vague = not of_rows or "window" in piece.values
    return [Statement(end, (*_duration(clause, piece, number, value), quoted), vague=vague) for end, value in ends]


def _ratio(clause: Clause, piece: Piece, number: Number, value: Value, whole: Rows) -> Readings:
    if number.kind == "percent":
        value = value._replace(number=value.number / 100, step=value.step / 100)
    wholes = [None, whole] if number.kind == "times" or piece.values & EXPECTED else [whole]
    return [Share(clause.rows, rows, value) for rows in wholes]


def _duration(clause: Clause, piece: Piece, number: Number, value: Value) -> Readings:
    low, end, unit = piece.sentence.low, (number.until or number).end, number.of
    if unit == "day" and not number.until and number.lead.split()[-1:] == ["on"]:  # on three separate days
        return [Figure("day", clause.rows.only("directions", "channels"), value._replace(relation=">="))]
    if low.endswith(("next ", "following "), 0, number.start):
        value = value._replace(relation="<=")
    is_lag = (LAG.match(low, end) and not value.is_bound) or low.endswith("every ", 0, number.start)
    readings: Readings = [Time("lag" if is_lag else "either", unit, value)]
    if unit in ("month", "year") and (WORTH.match(low, end) or piece.values & EXPECTED):
        months = Decimal(12 if unit == "year" else 1)
        readings.append(Share(clause.rows, None, Value(value.number * months, "about", months)))
    return readings
