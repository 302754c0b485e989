"""Read a sentence as clauses of typed claims. It sees no ledger, so it gives every reading that the words allow.

Each number, date and name becomes a qualifier or a statement. What has no better reading is `Quoted`: it holds only
if the case has those very words.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from sarkit.prose.draft import figures, reasons
from sarkit.prose.draft.claims import ALL, Clause, Figure, Period, Qualifier, Quoted, Rows, Statement, Time, Value
from sarkit.prose.draft.figures import FLOW, TRANSACTIONS
from sarkit.prose.draft.leads import FIRM, is_filler, strength
from sarkit.prose.draft.mentions import Anchor, AnyMention, Date, Number, Sentence, Term
from sarkit.prose.draft.pieces import Piece, cut, is_a_whole
from sarkit.prose.draft.qualifiers import day_of, qualifiers, rows_of
from sarkit.prose.draft.subject import subject_statements
from sarkit.prose.draft.unread import unread, words_in
from sarkit.prose.draft.vocabulary import Vocabulary

Cues = dict[Number, frozenset[str]]
NAMES = frozenset(["party", "account", "place", "stranger", "strange-place", "strange-account"])
CLAIMED = NAMES | {"anchor", "date", "not", "amount", "count", "percent", "times", "duration", "number"}
INHERITED = (("days", "periods"), ("directions",), ("channels",), ("parties", "places"), ("accounts",))
RANKS = {"second": 2, "third": 3}
ONE_OF = re.compile(r"\b(?:one of|among) (?:the|its|his|her) $")
OF_THE_WHOLE = re.compile(r" (?:of|the) (?:(?!\b(?:was|were|went|left|came|is|are)\b)[^,(])*")
OF_ACTIVITY = frozenset(["activity", "period", "conduct", "scheme", "pattern", "期", "易", "资"])
TIES = re.compile("followed|preceded|accompanied|fund|financed|before|after|apart from|except|besides")
DENIAL_END = re.compile(r"[,;:.。]|\b(?:and|but|so)\b")
# The kinds and the values of terms that leave the rows of a denial unknown
DOUBTFUL = frozenset("idiom anaphor op hedge rate typology later duration percent stranger".split())
NO_DENIAL = frozenset("party sender receiver income threshold place".split())


def read_clauses(
    sentences: Sequence[Sentence], vocabulary: Vocabulary, day_first: bool = False
) -> list[tuple[Sentence, Clause]]:
    """Every clause of a draft, with its sentence."""
    subjects, found = subject_statements(sentences, vocabulary), []
    for sentence in sentences:
        own = subjects.get(sentence, ())
        key = (day_first, own, "when" in sentence.passage.sections)
        if (clauses := sentence.clauses.get(key)) is None:
            clauses = sentence.clauses[key] = _read(sentence, vocabulary, own, day_first)
        found += [(sentence, clause) for clause in clauses]
    return found


def _read(sentence: Sentence, vocabulary: Vocabulary, subject: Sequence[Statement], day_first: bool) -> list[Clause]:
    clauses, taken = [], {statement.mention for statement in subject}
    several = len(vocabulary.own) > 1  # then even a bare account number says what the next lines are about
    if any(mention.kind in CLAIMED and (several or mention not in taken) for mention in sentence.mentions):
        clauses = _clauses(sentence, vocabulary, taken, day_first)
        _inherit(clauses)
    taken.update(qualifier.mention for clause in clauses for qualifier in clause.qualifiers)
    rest = [statement for m in sentence.mentions if m not in taken and (statement := _by_itself(m))]
    remarks = [*subject, *rest, *reasons.named_flags(sentence)]
    return [*clauses, Clause([], ALL, remarks=remarks)] if remarks else clauses


def _by_itself(mention: AnyMention) -> Statement | None:
    """An anchor, a date or a name that qualifies no clause must still be the case's own."""
    if isinstance(mention, Anchor):
        return Statement(mention, (Quoted("anchor", mention.ids),))
    if isinstance(mention, Date) and not mention.weak and (mention.until or not mention.ranged):
        return Statement(mention, tuple(Quoted("date", day) for day in mention.readings), vague=True)
    if isinstance(mention, Term) and mention.kind in NAMES:
        return Statement(mention, (Quoted("words", mention.value),), vague=True)
    return None


def _clauses(sentence: Sentence, vocabulary: Vocabulary, taken: set[AnyMention], day_first: bool) -> list[Clause]:
    pieces, found = list(cut(sentence)), list[Clause]()
    asides: tuple[str, ...] = ()
    outside = ""
    for piece, following in zip(pieces, [*pieces[1:], Piece(sentence, [])], strict=True):
        if "refused" in following.values or not piece.values.isdisjoint(("refused", "elsewhere")):
            outside = "elsewhere"
        else:  # what follows an outside matter, up to a semicolon, is hearsay
            outside = "hearsay" if "outside" in piece.kinds or (outside and ";" not in piece.mentions[0].lead) else ""
        given = [q for q in qualifiers(piece, vocabulary, day_first) if q.slot == "accounts" or q.mention not in taken]
        clauses = list(_split(piece, given, following, day_first))
        skipped = unread(piece, clauses, taken)
        asides += skipped if piece.kinds.isdisjoint(("amount", "count")) else ()
        if piece is not pieces[0] and (tie := TIES.search(piece.mentions[0].lead)):
            asides += (tie[0],)
        numbers = (sentence.quote(number) for number in piece.numbers if number.kind == "number")
        topics = (*(term.value for term in piece.of_kind("memo")), *numbers)
        for clause in clauses:
            clause.unread, clause.topics = skipped, topics
            clause.start, clause.outside = piece.mentions[0].start, "" if clause.rows.ids else outside
        found += clauses
    for clause in found:
        clause.asides = asides if clause.figures else (*asides, *(word for other in found for word in other.unread))
    return found


def _split(piece: Piece, given: list[Qualifier], following: Piece, day_first: bool) -> Iterator[Clause]:
    """One clause, or several where the words list amounts, or pick some rows out of a set."""
    cues = {number: number.cues for number in piece.numbers if number.kind == "amount"}
    plain = [n for n in cues if not n.ranged and n.hedge in ("", "about") and n.cues.isdisjoint(("each", "mean"))]
    for number in piece.numbers:
        after = piece.mentions[piece.mentions.index(number) + 1 :]
        if is_a_whole(number):  # five of |the ten deposits|
            phrase = [number, *(m for m in after[:3] if m.lead == " " and m.kind in ("direction", "channel", "noun"))]
            yield _clause(Piece(piece.sentence, phrase), [q for q in given if q.mention in phrase], {}, day_first)
            piece = piece.without(number)
        elif number.kind == "percent" and plain[:1] and plain[0] in after and _wholes(piece, given):
            yield _clause(piece.without(*cues), given, {}, day_first)  # 90% of |credits of $135,556|
            piece, given = Piece(piece.sentence, after), [q for q in given if q.mention in after]
    count = next((n for n in piece.numbers if n.kind == "count" and n.of in ("transactions", "")), None)
    if count and not plain and sum(q.slot == "ids" for q in given) < count.value:
        given = [q for q in given if q.slot != "ids"]  # the anchors are examples
    extreme = _extreme(piece, given, plain[0], count) if plain and not piece.values.isdisjoint(("max", "min")) else None
    if extreme:
        yield extreme
        cues[plain[0]] = frozenset(["one"])
    lists_more = following.kinds & {"amount", "count"} == {"amount"} and strength(following.mentions[0].lead) < FIRM
    leads_on = lists_more and all("sum" not in amount.cues and amount.lead != " for " for amount in plain)
    if count and plain and (extreme or len(plain) > 1 or leads_on) and count.start < plain[0].start:
        # three deposits| of $9,500 on March 2, $9,200 on ...
        before = [q for q in given if q.mention.start < plain[0].start or (len(plain) > 1 and q.slot != "ids")]
        yield _clause(piece.without(*cues), before, {}, day_first)
        piece = piece.without(*(number for number in piece.numbers if number not in cues))
    cues |= {amount: cues[amount] | plain[0].cues for amount in plain[1:]}
    if len(plain) < 2 or plain[1].lead == " or ":
        yield _clause(piece, given, cues, day_first)
        return
    slots = [[q for q in given if q.slot == slot] for slot in ("ids", "days", "parties", "places", "accounts")]
    for index, amount in enumerate(plain):  # each with its own anchor, day or name, if there are as many of those
        others = {q for items in slots if len(items) == len(plain) for q in items if q is not items[index]}
        rest = [n for n in piece.numbers if n is not amount and (index or n in plain)]
        yield _clause(piece.without(*rest), [q for q in given if q not in others], cues, day_first)


def _wholes(piece: Piece, given: list[Qualifier]) -> list[Qualifier]:
    """What a share is of: `90% of credits`, `占入账的90%`."""
    share = next((number for number in piece.numbers if number.kind in ("percent", "times")), None)
    if not share or "占" in piece.mentions[0].lead:
        return given if share else []
    return [q for q in given if OF_THE_WHOLE.fullmatch(piece.sentence.low, share.end, q.mention.start)]


def _extreme(piece: Piece, given: list[Qualifier], amount: Number, count: Number | None) -> Clause | None:
    """In `the largest wire was $9 on March 2`, the set is the wires. What follows the amount describes the row."""
    sentence, word = piece.sentence, next(term for term in piece.terms if term.value in ("max", "min"))
    of_several = ONE_OF.search(sentence.before(word)) or (count and count.start < word.start)
    if of_several or "profile" in amount.cues or figures.GAP_AFTER.match(sentence.low, amount.end):
        return None
    start, end = (0, amount.start) if word.start < amount.start else (word.start, len(sentence.low))
    of_set = [q for q in given if start <= q.mention.start < end and q.slot != "ids"]
    rank = RANKS.get("".join(re.split(r"\W", sentence.before(word).strip("- "))[-1:]), 1)
    rows = rows_of([q for q in of_set if not (q.slot == "days" and q.item.day)])
    clause = Clause([], rows, [Statement(amount, (Figure(word.value, rows, figures.value_of(amount), rank),))])
    clause.refers_back = "anaphor" in piece.kinds or not ("transactions" in piece.values or any(rows))
    clause.inherits = [Rows(memos=(term.value,)) for term in piece.of_kind("memo")[:2]]
    if "payments" in piece.values:
        clause.inherits.append(Rows(directions=("out",)))
    return clause


def _clause(piece: Piece, given: list[Qualifier], cues: Cues, day_first: bool) -> Clause:
    whole = _wholes(piece, given)
    clause = _about(piece, [q for q in given if q not in whole])
    for number in piece.numbers:
        if number.ranged and not number.until:
            continue
        if number.kind == "amount":
            clause.figures += figures.amount_statements(clause, piece, number, cues[number])
        elif number.kind == "count":
            clause.figures += figures.count_statements(clause, piece, number)
        else:
            clause.remarks += figures.measure_statements(clause, piece, number, rows_of(whole))
    clause.remarks += _times(clause, piece, day_first)
    if "not" in piece.kinds and piece.kinds.isdisjoint(("amount", "count")):
        _deny(clause, piece)
    return clause


def _about(piece: Piece, given: list[Qualifier]) -> Clause:
    """A clause with no statement yet: which rows it selects, and how it points at others."""
    kinds, values, unsure = piece.kinds, piece.values, set[str]()
    if any(number.lead == "等" for number in piece.numbers):
        unsure |= {"parties", "places"}  # A、B等六个城市: six, such as A and B
    if len({q.item for q in given if q.slot == "channels"}) > 1 and "not" not in kinds:
        unsure.add("directions")  # the cash deposits and the wires
    given = [q for q in given if q.slot not in unsure]
    clause = Clause(given, rows := rows_of(given))
    for term in piece.terms:
        if term.kind == "memo" or (term.kind in ("direction", "channel") and not getattr(rows, f"{term.kind}s")):
            clause.inherits.append(ALL.having(f"{term.kind}s", term.value))
    # With no amount, it takes more than "made" or a name to show that prose is about transactions.
    is_plain = any(t.form or t.value == "cash" or t.role for t in piece.terms if t.kind in ("channel", "party"))
    clause.flows = bool(is_plain or kinds & FLOW - {"verb", "channel", "party"})
    clause.flows |= "amount" in kinds and bool(kinds & FLOW or values & TRANSACTIONS or rows.parties)
    clause.partly = "part" in kinds or "occasions" in values
    clause.refers_back = "anaphor" in kinds or not any(rows)
    return clause


def _times(clause: Clause, piece: Piece, day_first: bool) -> Iterator[Statement]:
    """A period's two ends, the weekday before a date, and `the next day`."""
    sentence, is_one_row = piece.sentence, piece.kinds & {"amount", "count", "date", "op"} == {"amount"}
    for mention, after in zip(piece.mentions, [*piece.mentions[1:], None], strict=True):
        if isinstance(mention, Date) and mention.until:
            period = Period(day_of(mention, day_first), day_of(mention.until, day_first))
            of_rows = clause.flows or bool(piece.kinds & {"amount", "count", "anaphor", "typology", "noun"})
            of_rows = of_rows or "when" in sentence.passage.sections or not OF_ACTIVITY.isdisjoint(sentence.words)
            is_window = any(term.value == "window" for term in sentence.terms)
            yield Statement(mention, (Quoted("window", period) if is_window else period,), vague=not of_rows)
        elif not isinstance(mention, Term):
            continue
        elif mention.kind == "weekday" and isinstance(after, Date) and len(after.lead) < 3:
            yield Statement(mention, (Quoted("weekday", (day_of(after, day_first), int(mention.value))),))
        elif isinstance(mention, Term) and mention.kind == "later" and is_one_row:
            yield Statement(mention, (Time("lag", "day", Value(Decimal(mention.value))),))


def _deny(clause: Clause, piece: Piece) -> None:
    """`There were no outgoing wires` is a count of 0. With a word unread (`none to speak of`), the rows are unknown."""
    sentence, negation, last = piece.sentence, piece.of_kind("not")[0], piece.mentions[-1]
    at = piece.mentions.index(negation)
    before, rest = Piece(sentence, piece.mentions[:at]), Piece(sentence, piece.mentions[at + 1 :])
    clause.qualifiers = [q for q in clause.qualifiers if q.mention.start < negation.start]
    topics = [term.value for term in rest.of_kind("memo")]
    names_rows = rest.kinds & {"direction", "booking", "channel"} or "transactions" in rest.values
    names_rows = (names_rows or any(p.role for p in clause.rows.parties)) and (not topics or "direction" in rest.kinds)
    is_unsure = piece.kinds & DOUBTFUL or piece.values & NO_DENIAL or before.kinds & {"direction", "channel"}
    is_expected = any(term.value == "profile" and term.start < last.end for term in sentence.terms)
    unread = " ".join([*(m.lead for m in rest.mentions), DENIAL_END.split(sentence.low[last.end :])[0]])
    if names_rows and not (is_unsure or is_expected) and is_filler(" ".join(words_in(unread))):
        clause.denies, clause.rows = True, clause.rows.having("memos", *topics[:1])
        whole = Term(negation.start, last.end, "not", "")
        clause.figures.append(Statement(whole, (Figure("count", clause.rows, Value(Decimal(0))),)))


def _inherit(clauses: list[Clause]) -> None:
    """A clause may leave out the time, the kind of transaction or the names that its neighbours give."""
    for index, clause in enumerate(clauses):
        if not clause.figures:
            continue
        ahead = 3 if not clause.ops.isdisjoint(("row", "sum")) or ("count" in clause.ops and not clause.denies) else 0
        neighbours = [*clauses[max(0, index - 12) : index][::-1], *clauses[index + 1 : index + 1 + ahead]]
        borrowed = []
        for slots in INHERITED:
            if neighbours and not any(getattr(clause.rows, slot) for slot in slots):
                given = (other.rows for other in neighbours if any(getattr(other.rows, slot) for slot in slots))
                borrowed.append(next(given, ALL).only(*slots))
        clause.inherits = [rows for rows in borrowed if any(rows)] + clause.inherits[:2] + clause.inherits[2:][-1:]
