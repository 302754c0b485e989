"""What the reader knows of a case (its ids, names and memo words), and of which English words are not names."""

import gzip
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise, product

from reward.anchors import shapes_of
from reward.money import CURRENCIES
from reward.text import words
from sarkit.prose.draft.lexicon import Meaning, Phrase, Phrases
from sarkit.prose.draft.mentions import Sentence

LEGAL_FORMS = frozenset(
    "llc ltd limited inc incorporated corp corporation co plc llp lp gmbh ag sa sarl srl bv nv fze fzco pte pty ou "
    "pvt lda kg clg pc pllc uab sia sas".split()
)
CHINESE_FORMS = re.compile(r"(?:股份|有限|责任)*公司$|[支分]行$")
FUNCTION_WORDS = frozenset(
    "the a an on in at by to from of for and or but as with into onto via per than then that this which who whom whose "
    "it its his her their our we i he she they them is are was were be been being has have had do does did s not no "
    "also only just well far so when where while after before between through during across out up back there here "
    "if because since until again soon each all both any some same what how why may must would should could can".split()
)
# Words of the trade that a general dictionary lacks, and capitalised words that name nobody in a case.
JARGON = frozenset(
    "counterparty counterparties crypto cryptocurrency fintech onboarding onboarded smurf smurfing muling typology "
    "typologies transactional lookback lodgement lodgements remitter remitters payor payors accountholder timeframe "
    "timestamp offboard cashout passthrough fincen fintrac austrac mlro ffiec fatf ofac bsa aml kyc sar sars ctr ctrs "
    "irs poca nca fiu swift sepa chaps bacs fedwire rtgs neft iban acct txn txns orig bene lakh crore chatgpt english "
    "chinese christmas easter mr mrs ms dr jr st ave rd us usa rs co corp inc ltd mon tue tues wed thu thur thurs fri "
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays ecommerce laundromat internet online ok re modus "
    "operandi".split()
)
STATES = dict(
    entry.split(" ", 1)
    for entry in (
        "AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,FL Florida,"
        "GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,KY Kentucky,LA Louisiana,ME Maine,"
        "MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,MS Mississippi,MO Missouri,MT Montana,NE Nebraska,"
        "NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,NC North Carolina,ND North Dakota,OH Ohio,"
        "OK Oklahoma,OR Oregon,PA Pennsylvania,RI Rhode Island,SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,"
        "UT Utah,VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming"
    ).split(",")
)
AFFIX = re.compile(r"^(?:un|non|re|pre|sub|multi|mis|over|under|inter|intra)(?=.{4})|(?<=.{4})(?:s|ed|ing|ly|ness)$")
COUNTS = dict(enumerate(zip("two three four five six seven eight nine".split(), "两三四五六七八九", strict=True), 2))
HAVING = ("holds", "hold", "has", "maintains", "maintain", "covers", "across")  # ... two accounts
NO_NAME = ("ity", "tion", "ness", "ive", "ous", "ally", "ized", "ised", "able", "ment")  # endings


@cache
def english() -> tuple[frozenset[str], frozenset[str]]:
    """The ordinary words of English, and its well-known proper names. `smith` is both."""
    listed = gzip.decompress(files("sarkit.prose.draft").joinpath("english.txt.gz").read_bytes()).decode().split()
    ordinary = frozenset(filter(str.islower, listed)) | JARGON | FUNCTION_WORDS
    names = (word for word in listed if not word.islower() and len(word) > 2)  # shorter ones are symbols: Pm, Cr, Dr
    return ordinary, frozenset(map(str.lower, names))


def is_ordinary(word: str) -> bool:
    """Whether a word can be something other than a name. Letter case is no guide, since reports come in capitals."""
    ordinary, proper = english()
    if word in ordinary or not word.isalpha() or word >= "\u4e00":
        return True
    return word not in proper and (len(word) < 4 or word.endswith(NO_NAME) or AFFIX.sub("", word, 1) in ordinary)


class Vocabulary:
    """All that the reader knows of a case. It holds no amount, date or label.

    `ids` maps each id and ref to its transaction's id. `subject` and each of `related` are a name and an account, and
    so is each of `numbered`, the counterparties that have both. `lacking` has what the export had no column for.
    """

    def __init__(
        self,
        *,
        ids: Mapping[str, str],
        subject: tuple[str, str],
        related: Sequence[tuple[str, str]] = (),
        parties: Collection[str] = (),
        numbered: Sequence[tuple[str, str]] = (),
        places: Sequence[str] = (),
        memos: Iterable[str] = (),
        profile: str = "",
        currencies: Iterable[str] = (),
    ) -> None:
        self.subjects = (subject, *related)
        self.own = tuple(dict.fromkeys(account for _, account in self.subjects))
        self.holders: dict[str, list[str]] = {}  # the accounts that a draft could give to the wrong name
        for name, account in (*(self.subjects if related else ()), *numbered):
            if name != account:
                self.holders.setdefault(account, []).append(name)
        self.sentences: dict[Hashable, Sentence] = {}  # those read with it so far
        self.ids = tuple(dict.fromkeys(ids.values()))
        self.order = {id_: position for position, id_ in enumerate(self.ids)}
        self.id_shapes = shapes_of(ids)
        own = {code.lower(): (code,) for code in currencies if code.lower() not in CURRENCIES}
        self.currencies = CURRENCIES | own if own else CURRENCIES

        has = {  # an export with no account column has its file's name in place of a number
            "place": places,
            "party sender receiver": set(parties) - set(self.own),
            "subject": any(name != account for name, account in self.subjects),
            "account": any(2 * sum(map(str.isdigit, account)) >= len(account) for account in self.own),
        }
        self.lacking = {column for columns, found in has.items() if not found for column in columns.split()}

        named: dict[str, str] = {}  # a subject's name stands for its first account
        for name, account in self.subjects:
            named.setdefault(name, account)
            named[account] = account
        numbers = {account for _, account in (*(self.subjects if related else ()), *numbered)}
        for party in (*parties, *(account for _, account in numbered)):
            named.setdefault(party, party)
        self._spellings = {name: words(name) for name in named}
        names = [
            (phrase, ("account" if name in numbers or is_account(name) else "party", named[name], ""))
            for name, phrase in self._spellings.items()
        ]
        names += [(words(place), ("place", place, "")) for place in places]
        stems: dict[Phrase, set[Meaning]] = {}
        for phrase, meaning in names:
            stems.setdefault(_stem(phrase, meaning[0]), set()).add(meaning)
        entries = [(words(written), ("id", id_, "")) for written, id_ in ids.items()] + names
        entries += [(phrase, ("self", "accounts", "")) for phrase in _all_accounts(len(self.own))]
        self.phrases = Phrases(entries + [(stem, min(found)) for stem, found in stems.items() if len(found) == 1])
        self.accounts = {"".join(phrase): value for phrase, (kind, value, _) in names if kind == "account"}

        # A part of a name or of a memo: its words, and the pairs in which they follow one another.
        texts = [(phrase, kind) for phrase, (kind, _, _) in names] + [(words(spelt_out(p)), "place") for p in places]
        texts += [(words(memo), "memo") for memo in memos]
        self.kinds = {word: kind for phrase, kind in reversed(texts) for word in phrase if word not in FUNCTION_WORDS}
        self.first_words = frozenset(phrase[0] for phrase, _ in names if phrase)
        self.own_words = frozenset(word for name, _ in self.subjects for word in words(name))
        self.pairs = {pair for phrase, _ in texts for pair in pairwise(phrase)}
        in_any_order = [word for name, _ in self.subjects if name.isascii() for word in words(name)]
        self.pairs.update(product(in_any_order, in_any_order))
        self._profile = frozenset(words(profile))
        self.known_words = self._profile.union(self.kinds)
        self.kinds = {f"{word}s": "memo" for word, kind in self.kinds.items() if kind == "memo"} | self.kinds

    def in_profile(self, name: str) -> bool:
        return self._profile.issuperset(words(name))

    def tells_apart(self, account: str) -> bool:
        """Whether an account's number says more than that it is the subject's, or some party's."""
        return account in self.holders or (len(self.own) > 1 and account in self.own)

    def subjects_named(self, parts: Phrase) -> list[tuple[str, str]]:
        """The subjects whose name has all of these words."""
        return [(name, account) for name, account in self.subjects if set(parts).issubset(words(name))]

    def held_by(self, written: str) -> tuple[str, ...]:
        """The accounts of the subjects that a name or a part of one fits, and those subjects as rows spell them."""
        fitting = self.subjects_named(words(written))
        phrases = {words(name) for name, _ in fitting}
        spellings = [name for name, phrase in self._spellings.items() if phrase in phrases]
        return tuple(dict.fromkeys([*(account for _, account in fitting), *spellings]))


def _all_accounts(count: int) -> list[Phrase]:
    """How a draft speaks of a case's several accounts together. With a wrong count, it is read as any other count."""
    if count < 2:
        return []
    counts = [str(count), *COUNTS.get(count, ())]
    owners = ("the", "these", "his", "her", "its", "their", "all", "the subject's", "the customer's")
    phrases = [f"{owner} {size} accounts" for owner in owners for size in ("", "own", *counts)]
    phrases += [f"{verb} {size} accounts" for verb in HAVING for size in counts]
    phrases += [f"{size}个账户" for size in counts] + ["各账户", "上述账户", "any account"]
    phrases += ["both accounts", "either account"] if count == 2 else []
    return [words(phrase) for phrase in phrases]


def spelt_out(place: str) -> str:
    """`Nogales, AZ` is also in Arizona."""
    return f"{place} {STATES[place[-2:]]}" if place[-3:-2] == " " and place[-2:] in STATES else place


def is_account(name: str) -> bool:
    return sum(map(str.isdigit, name)) >= 3 and not re.search(r"[^\W\d]{3} ", name)


def _stem(phrase: Phrase, kind: str) -> Phrase:
    """`Orchid Holdings SA` is also `Orchid Holdings`, `Elm Street branch` is `Elm Street`, and `44-10` is `4410`."""
    joined = "".join(phrase)
    if kind == "account":
        return (joined,)
    if joined[-1:] >= "\u4e00":
        stem = words(CHINESE_FORMS.sub("", joined))
        return stem if len(stem) >= 2 else phrase
    while len(phrase) > 1 and (phrase[-1] in LEGAL_FORMS or phrase[-1] in ("branch", "atm", "office")):
        phrase = phrase[:-1]
    return phrase
