"""The reader, with no ledger in sight."""

from decimal import Decimal

import pytest

from reward.money import CURRENCIES
from sarkit.prose.draft import parse
from sarkit.prose.draft.claims import ALL, Every, Figure, Flag, Party, Period, Quoted, Row, Rows, Share, Time, Value
from sarkit.prose.draft.mentions import Day
from sarkit.prose.draft.reader import read_clauses
from sarkit.prose.draft.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
    ids={"T001": "T001", "T002": "T002"},
    subject=("Marcus T. Holloway", "4410-8823"),
    parties=["Gulfstream Auto LLC", "青禾茶业有限公司"],
    places=["Westgate branch", "Downtown branch"],
    memos=["OUTGOING WIRE BNF MERIDIAN TITLE CO"],
)
GULFSTREAM = (Party("Gulfstream Auto LLC", "receiver"),)
WIRES_TO_GULFSTREAM = Rows(parties=GULFSTREAM, channels=("wire",))
DEPOSITS, CASH_DEPOSITS = Rows(directions=("in",)), Rows(directions=("in",), channels=("cash",))
MARCH_2, MARCH_6 = Day(0, 3, 2), Day(0, 3, 6)
TEA = Rows(parties=(Party("青禾茶业有限公司", "receiver"),))


def n(number, relation="=", step="1"):
    return Value(Decimal(number), relation, Decimal(step))


def usd(number, relation="=", step="1"):
    return n(number, relation, step)._replace(currencies=CURRENCIES["$"])


def likeliest(text):
    clauses = read_clauses(parse(text, VOCABULARY).sentences, VOCABULARY)
    return [statement.readings[0] for _, clause in clauses for statement in (*clause.figures, *clause.remarks)]


SENTENCES = [
    (
        "Two wires totaling $25,000 went to Gulfstream Auto.",
        [Figure("count", WIRES_TO_GULFSTREAM, n(2)), Figure("sum", WIRES_TO_GULFSTREAM, usd(25_000))],
    ),
    (
        "A wire of $2,100 went to Meridian Title.",
        [Row(Rows(parties=(Party("meridian title", "receiver"),), channels=("wire",)), usd(2100))],
    ),
    (
        "Cash deposits totaled $9,200 at Westgate and $18,200 at Downtown.",
        [
            Figure("sum", CASH_DEPOSITS.having("places", "Westgate branch"), usd(9200)),
            Row(Rows(places=("Downtown branch",)), usd(18_200)),
        ],
    ),
    (
        "On March 2 and March 6, deposits of $9,500 and $9,700 were made.",
        [Row(DEPOSITS.having("days", MARCH_2), usd(9500)), Row(DEPOSITS.having("days", MARCH_6), usd(9700))],
    ),
    ("The cash deposits averaged about $9,000.", [Figure("mean", CASH_DEPOSITS, usd(9000, "about", "1E+3"))]),
    (
        "Deposits ranged from $4,800 to $9,900.",
        [Figure("min", DEPOSITS, usd(4800)), Figure("max", DEPOSITS, usd(9900))],
    ),
    (
        "The second largest deposit was $9,800 [T002].",
        [Figure("max", DEPOSITS, usd(9800), rank=2), Row(DEPOSITS.having("ids", "T002"), usd(9800))],
    ),
    ("No cash deposit exceeded $9,900.", [Every(CASH_DEPOSITS, usd(9900, "<="))]),
    ("There were no outgoing wires.", [Figure("count", Rows(directions=("out",), channels=("wire",)), n(0))]),
    ("The deposits ran from March 2 to March 6.", [Period(MARCH_2, MARCH_6)]),
    ("The deposits came over 67 days.", [Time("either", "day", n(67))]),
    ("Cash made up 90% of credits.", [Share(Rows(channels=("cash",)), DEPOSITS, n("0.9", "about", "0.01"))]),
    ("The profile expects $6,000 a month.", [Quoted("profile", usd(6000))]),
    ("The money came from several senders.", [Flag("many senders or payees")]),
    ("It was directed by Ivan Petrov.", [Quoted("words", "ivan petrov")]),
    ("This report concerns Martin Galloway.", [Quoted("subject", "martin galloway")]),
    ("See 31 U.S.C. 5324(a)(3), Form 8300 and FinCEN.", []),
    ("The transactions total $7.", [Figure("sum", ALL, usd(7))]),
    (
        "向青禾茶业转账3笔，合计25,000美元。",
        [Figure("count", TEA, n(3)), Figure("sum", TEA, n(25_000)._replace(currencies=("USD",)))],
    ),
]


@pytest.mark.parametrize("write", [str, str.upper, str.lower])
@pytest.mark.parametrize(("text", "claims"), SENTENCES)
def test_a_sentence_becomes_typed_claims(text, claims, write):
    assert likeliest(write(text)) == claims


def test_a_clause_may_inherit_from_its_sentence():
    text = "On March 2 he deposited $9,500 at Westgate and $9,200 at Downtown."
    _, (_, second) = read_clauses(parse(text, VOCABULARY).sentences, VOCABULARY)
    assert second.inherits == [Rows(days=(MARCH_2,)), DEPOSITS]


def test_a_negation_governs_only_the_figure_that_it_stands_before():
    text = "They do not total $9. He did not explain the $8."
    clauses = read_clauses(parse(text, VOCABULARY).sentences, VOCABULARY)
    assert [statement.negated for _, clause in clauses for statement in clause.figures] == [True, False]
