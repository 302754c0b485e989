"""The phrases that the parser knows: a case's ids and names, and fixed words for direction, channel and typology.

Kinds of term: `id`, `party`, `account`, `place`, `memo`, `self`, `direction`, `verb`, `channel`, `typology` and
`maybe-typology`. `short-party` and `short-place` are parts of a name. The parser adds `account-ending`, and
`stranger`, `strange-place` and `strange-account` for what the case does not hold.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from reward.case import typology_key
from reward.draft.text import words
from reward.money import CHANNELS, CURRENCIES

Phrase = tuple[str, ...]
Meaning = tuple[str, str]  # kind, value
Typologies = tuple[tuple[str, tuple[str, ...]], ...]  # name -> other names

# A name after "?" is also an everyday word, and names the typology only in a fitting context.
TYPOLOGIES = {
    "structuring": "structuring|smurfing|smurf|?structured|拆分|分拆|化整为零",
    "layering": "layering|?layered|分层|离析|多层转移",
    "mule": "mule|mules|muling|钱骡|跑分|人头账户",
    "fan_in": "fan in|fanin|?fanned in|分散转入|扇入",
    "fan_out": "fan out|fanout|?fanned out|分散转出|扇出",
    "cycle": "?cycle|?circular|?cyclic|round tripping|?round trip|循环转账|循环交易|资金回流|资金闭环",
    "gather_scatter": "gather scatter",
    "scatter_gather": "scatter gather",
    "bipartite": "bipartite",
    "stack": "?stack|?stacked",
    "random": "?random|random walk",
}
FIXED = {
    ("direction", "in"): "deposit|deposits|deposited|depositing|incoming|inbound|inflow|inflows|inward|credit|credits"
    "|credited|paid in|came in|wired in|transferred in|lodged|存入|存款|存现|入账|进账|流入",
    ("direction", "out"): "withdrawal|withdrawals|withdrawn|withdrew|outgoing|outbound|outflow|outflows|outward|debit"
    "|debits|debited|paid out|sent out|wired out|moved out|went out|transferred out|left the account|taken out"
    "|取出|取现|取款|支取|提取|出账|流出",
    # The value of a verb is the role of whoever does it.
    ("verb", "receiver"): "received|receives|receiving|收到|收取",
    ("verb", "sender"): "sent|sends|paid|pays|transferred|remitted|forwarded|转出|汇出|支付",
    ("self", ""): "the subject|the customer|the account|the account holder|the subject s account"
    "|the customer s account|the subject account|该账户|该客户",
    ("memo", ""): "credit union|direct debit|direct deposit|security deposit|safe deposit"
    "|term deposit|fixed deposit|time deposit|house deposit|rental deposit|as a deposit|line of credit|letter of "
    "credit|ai generated",
} | {("channel", channel): names for channel, names in CHANNELS.items()}
LEGAL_FORMS = frozenset(
    "llc ltd limited inc incorporated corp corporation co plc llp lp gmbh ag sa sarl srl bv nv fze fzco "
    "pte pty ou".split()
)
PLACE_WORDS = frozenset(["branch", "atm", "office"])
CHINESE_FORMS = re.compile(r"(?:股份|有限|责任)*公司$|[支分]行$")
# Words that are often capitalised, and are no party's name.
COMMON_WORDS = frozenset(
    "the a an on in at by to from of for and this that these both all each our its his her their no not mr ms mrs dr "
    "bank fincen sar str ctr bsa aml kyc cdd edd mlro ai atm ach usd suspicious activity report reports currency "
    "transaction transactions account accounts subject customer name holder business type profile cash wire card "
    "check cheque transfer transfers deposit deposits payment payments faster sepa swift chaps bacs zelle branch "
    "total compliance financial crimes crime agency act united states kingdom january february march april may june "
    "july august september october november december monday tuesday wednesday thursday friday saturday sunday date "
    "amount expected monthly occupation information details summary review period who what when where why how other "
    "counterparties counterparty party parties sender senders receiver recipient recipients beneficiary main "
    "primary number entity individual company known related involved multiple different several same "
    "one two three".split()
)


class Phrases:
    """Finds the longest phrase that starts at a word, in time independent of how many phrases there are."""

    def __init__(self, entries: Iterable[tuple[Phrase, Meaning]]) -> None:
        self.meanings: dict[Phrase, Meaning] = {}
        lengths: dict[str, set[int]] = {}
        for phrase, meaning in entries:
            if phrase:
                self.meanings.setdefault(phrase, meaning)
                lengths.setdefault(phrase[0], set()).add(len(phrase))
        self.lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def at(self, tokens: list[str], index: int) -> tuple[int, Meaning | None]:
        for size in self.lengths.get(tokens[index], ()):
            if index + size <= len(tokens) and (meaning := self.meanings.get(tuple(tokens[index : index + size]))):
                return size, meaning
        return 0, None


@cache
def lexicon(typologies: Typologies) -> Phrases:
    """The fixed words, with the user's own typologies."""
    entries = [(words(name), meaning) for meaning, names in FIXED.items() for name in names.split("|")]
    for typology, names in (*((key, tuple(names.split("|"))) for key, names in TYPOLOGIES.items()), *typologies):
        own = () if typology_key(typology) in TYPOLOGIES else (typology,)
        for name in (*own, *names):
            entries.append((words(name), ("maybe-typology" if name[0] == "?" else "typology", typology_key(typology))))
    return Phrases(entries)


@dataclass(frozen=True)
class Vocabulary:
    """All that the parser knows of a case. It holds no amount, date or label."""

    phrases: Phrases
    order: Mapping[str, int]  # transaction id -> position
    ids: tuple[str, ...]
    id_shapes: frozenset[str]
    account_endings: frozenset[str]  # "2281" for 4410-2281
    known_words: frozenset[str]
    currencies: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(
        cls,
        *,
        ids: Mapping[str, str],
        parties: Mapping[str, str],
        places: Iterable[str],
        memos: Iterable[str],
        prose: str,
        currencies: Iterable[str],
    ) -> "Vocabulary":
        """`ids` maps each id and ref to its transaction's id, and `parties` each name to its account."""
        places, memos = sorted(places), sorted(memos)
        entries: list[tuple[Phrase, Meaning]] = [(words(written), ("id", id_)) for written, id_ in ids.items()]
        names = [(words(name), ("account" if is_account(name) else "party", party)) for name, party in parties.items()]
        names += [(words(place), ("place", place)) for place in places]
        forms: dict[Phrase, set[Meaning]] = {}
        for phrase, (kind, value) in names:
            for form, form_kind in _other_forms(phrase, kind):
                forms.setdefault(form, set()).add((form_kind, value))
        entries += names + [(form, min(found)) for form, found in forms.items() if len({v for _, v in found}) == 1]
        # "invoice 2041" is a quotation, and no claim about an amount
        entries += [(words(memo), ("memo", memo)) for memo in memos if re.fullmatch(r"\D+ #?\d+", memo)]
        order = tuple(dict.fromkeys(ids.values()))
        return cls(
            Phrases(entries),
            {id_: position for position, id_ in enumerate(order)},
            order,
            frozenset(shape(written) for written in ids if not written.isdigit()) | {"t0"},
            frozenset("".join(phrase)[-n:] for phrase, (kind, _) in names if kind == "account" for n in range(4, 13)),
            frozenset(words(" ".join([prose, *parties, *places, *memos]))),
            CURRENCIES | {code.lower(): (code,) for code in currencies if code.lower() not in CURRENCIES},
        )


def shape(written: str) -> str:
    """`TX-0042` and `tx-7` share the shape `tx-0`."""
    return re.sub(r"\d+", "0", written.lower())


def is_account(name: str) -> bool:
    return sum(char.isdigit() for char in name) >= 3 and not re.search(r"[^\W\d]{3} ", name)


def _other_forms(phrase: Phrase, kind: str) -> Iterator[tuple[Phrase, str]]:
    """`Orchid Holdings SA` is also `Orchid Holdings` and `Orchid`, and `Elm Street branch` is `Elm Street`."""
    joined = "".join(phrase)
    if kind == "account":
        yield (joined,), kind
    elif re.search("[\u4e00-\u9fff]", joined):
        if len(stem := tuple(CHINESE_FORMS.sub("", joined))) >= 2:
            yield stem, kind
        if len(stem) >= 4 and kind == "party":
            yield stem[:2], f"short-{kind}"
    elif phrase:
        while len(phrase) > 1 and (phrase[-1] in LEGAL_FORMS | PLACE_WORDS or len(phrase[-1]) == 1):
            phrase = phrase[:-1]
        yield phrase, kind
        for part in {phrase[:2], phrase[:1], phrase[-1:], phrase[-2:], phrase[::-1]} - {phrase}:
            if all(len(word) > 2 and word.isalpha() and word not in COMMON_WORDS for word in (part[0], part[-1])):
                yield part, f"short-{kind}"
