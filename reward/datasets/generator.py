"""Synthetic cases: structuring, layering, mules, and normal customers who look a little like each.

The label follows from the ledger and the profile. Row counts, ids, memos and the place of the pattern among the
innocent rows are drawn in the same way for every label. The patterns are cleaner than real ones, so figures
measured on these cases say little about a real ledger.
"""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from reward.case import Assessment, Case, InputError, Subject, Transaction

FIRST_NAMES = "Ana Ben Cora Dev Ella Finn Gina Hugo Iris Jon Kira Leo Mia Noor Omar Pia Rosa Sam Tara Victor".split()
LAST_NAMES = (
    "Adler Brook Chen Diaz Evans Ford Gray Hale Ito Jones Khan Lane Moss Nash Ortiz Park Reed Shaw Tate Wolf".split()
)
BRANDS = (
    "Acorn Birch Cedar Delta Ember Falcon Granite Harbor Ivory Jade Kite Lotus Maple Nova Onyx Pine Ridge Summit"
).split()
FIRMS = ["Trading", "Holdings", "Partners", "Supply", "Group", "Ventures"]
SHOPS = ["Bakery", "Salon", "Garage", "Diner", "Florist", "Laundry", "Market", "Hardware"]
JOBS = ["Nurse", "Teacher", "Driver", "Student", "Clerk", "Chef", "Electrician", "Retiree"]
BRANCHES = ["Airport", "Central", "Eastside", "Hill", "Lakeside", "Oak", "River", "Westgate"]
COUNTRIES = ["Canada", "Cyprus", "Germany", "Japan", "Malta", "Mexico", "Panama", "Spain"]
MEMOS = ["invoice", "services", "order", "loan", "refund", "payment"]
FEWEST_ROWS = 5


@dataclass(frozen=True)
class _Row:
    day: int
    amount: int
    channel: str
    incoming: bool
    party: str | None = None
    location: str | None = None


@dataclass
class _Customer:
    """A customer, and the source of all that is drawn for their case."""

    rng: Random
    room: int  # the most rows that the pattern may have
    name: str = ""
    profile: str = ""
    expects: int = 0

    def __post_init__(self) -> None:
        self.brands = self.rng.sample(BRANDS, len(BRANDS))
        self.people = [
            f"{a} {b}" for a, b in zip(self.rng.sample(FIRST_NAMES, 9), self.rng.sample(LAST_NAMES, 9), strict=True)
        ]

    def business(self, low: int, high: int, mostly: str = "") -> None:
        shop = self.rng.choice(SHOPS)
        self.name, self.expects = f"{self.brands.pop()} {shop}", self.rng.randint(low, high) * 1000
        mostly = mostly or self.rng.choice(["by card", "by check", "in cash", "by wire"])
        self.profile = f"{shop}. Expects ${self.expects:,} a month, mostly {mostly}."

    def person(self, selling: bool = False) -> None:
        self.name, self.expects = self.people.pop(), self.rng.randint(2, 6) * 1000
        selling = selling or self.rng.random() < 0.3
        self.profile = f"{self.rng.choice(JOBS)}. Expects ${self.expects:,} a month.{' Selling a house.' * selling}"

    def anyone(self) -> None:
        self.business(4, 12) if self.rng.random() < 0.6 else self.person()

    def firm(self) -> str:
        return f"{self.rng.choice(self.brands)} {self.rng.choice(FIRMS)}"

    def money(self, low: float, high: float) -> int:
        return max(10, int(self.rng.uniform(low, high)) // 10 * 10)

    def cash(self, day: int, amount: int, incoming: bool = True) -> _Row:
        return _Row(day, amount, "cash", incoming, None, f"{self.rng.choice(BRANCHES)} branch")

    def wires(self, day: int, amount: int, kept: tuple[float, float]) -> list[_Row]:
        """Money in from one firm, and soon out to another."""
        payer, payee = (f"{brand} {self.rng.choice(FIRMS)}" for brand in self.rng.sample(self.brands, 2))
        onward = self.money(amount * (1 - kept[1]), amount * (1 - kept[0]))
        return [
            _Row(day, amount, "wire", True, payer, self.rng.choice(COUNTRIES)),
            _Row(day + self.rng.randint(1, 2), onward, "wire", False, payee, self.rng.choice(COUNTRIES)),
        ]

    def collection(self, each: tuple[float, float], spent: tuple[float, float]) -> list[_Row]:
        """Transfers from several people, and then a withdrawal."""
        senders = self.rng.randint(2, min(self.room - 1, 6))
        rows = [
            _Row(self.rng.randint(0, 2), self.money(*each), "transfer", True, self.people.pop()) for _ in range(senders)
        ]
        total = sum(row.amount for row in rows)
        return [
            *rows,
            self.cash(self.rng.randint(3, 4), self.money(total * spent[0], total * spent[1]), incoming=False),
        ]

    def innocent(self) -> _Row:
        day, amount = self.rng.randint(-12, 16), self.money(40, min(self.expects * 0.4, 4000))
        channel = self.rng.choice(["ach", "ach", "card", "check", "cash", "wire", "transfer"])
        incoming = self.rng.random() < 0.4
        if channel == "cash":
            return self.cash(day, amount, incoming)
        return _Row(
            day, amount, channel, incoming, self.firm(), self.rng.choice(COUNTRIES) if channel == "wire" else None
        )


def _structuring(c: _Customer) -> list[_Row]:
    c.anyone()
    return [c.cash(day, c.money(8600, 9990)) for day in c.rng.sample(range(7), c.rng.randint(3, min(c.room, 6)))]


def _layering(c: _Customer) -> list[_Row]:
    c.business(4, 12)
    rounds = c.rng.randint(1, min(c.room // 2, 3))
    return [row for n in range(rounds) for row in c.wires(4 * n, c.money(40_000, 99_000), kept=(0.005, 0.04))]


def _mule(c: _Customer) -> list[_Row]:
    c.person()
    return c.collection(each=(c.expects, c.expects * 1.4), spent=(0.9, 0.98))


def _cash_business(c: _Customer) -> list[_Row]:
    c.business(45, 90, "in cash")
    amounts = [c.money(8600, 9990), c.money(10_100, 14_000), *(c.money(3000, 8400) for _ in range(min(c.room, 4) - 2))]
    return [c.cash(day, amount) for day, amount in zip(c.rng.sample(range(10), len(amounts)), amounts, strict=True)]


def _one_near_threshold(c: _Customer) -> list[_Row]:
    c.anyone()
    return [c.cash(0, c.money(8600, 9990))]


def _house_sale(c: _Customer) -> list[_Row]:
    c.person(selling=True)
    price = c.money(60_000, 400_000)
    return [
        _Row(0, price, "wire", True, f"{c.brands.pop()} Escrow"),
        _Row(c.rng.randint(1, 2), c.money(price * 0.4, price * 0.85), "wire", False, f"{c.brands.pop()} Mortgage"),
    ]


def _wholesaler(c: _Customer) -> list[_Row]:
    c.business(200, 400, "by wire")
    return c.wires(0, c.money(40_000, 99_000), kept=(0.02, 0.4))


def _repaid_by_friends(c: _Customer) -> list[_Row]:
    c.person()
    return c.collection(each=(30, c.expects * 0.08), spent=(0.5, 0.98))


Pattern = Callable[[_Customer], list[_Row]]
SUSPICIOUS: dict[str, Pattern] = {"structuring": _structuring, "layering": _layering, "mule": _mule}
NORMAL: list[Pattern] = [_cash_business, _one_near_threshold, _house_sale, _wholesaler, _repaid_by_friends]
ALSO_ACCEPT = {"mule": ("fan_in",)}


def generate_cases(count: int, seed: int = 0, *, split: str = "train", rows: int = FEWEST_ROWS) -> list[Case]:
    """`count` cases, half of them normal, with `rows` transactions give or take one.

    Each case has a random source of its own, so seeds and splits share none, and a longer list starts with a shorter.
    """
    if count < 1 or rows < FEWEST_ROWS:
        raise InputError(f"count must be at least 1 and rows at least {FEWEST_ROWS}; got {count} and {rows}")
    normal = [Random(f"{seed}/{split}/pair/{index // 2}").randrange(2) == index % 2 for index in range(count)]
    return [_case(Random(f"{seed}/{split}/{rows}/{index}"), normal[index], rows) for index in range(count)]


def _case(rng: Random, normal: bool, rows: int) -> Case:
    case_id, account = f"synthetic-{rng.getrandbits(48):012x}", str(rng.randint(10_000, 99_999))
    size = rows + rng.randint(-1, 1)
    customer = _Customer(rng, room=max(3, size - 2))
    typology = None if normal else rng.choice(list(SUSPICIOUS))
    pattern = (SUSPICIOUS[typology] if typology else rng.choice(NORMAL))(customer)
    ledger = [(row, True) for row in pattern] + [(customer.innocent(), False) for _ in range(size - len(pattern))]
    rng.shuffle(ledger)
    ledger.sort(key=lambda entry: entry[0].day)
    start = dt.date(2026, 1, 14) + dt.timedelta(rng.randint(0, 320))
    transactions = tuple(
        Transaction(
            id=f"T{number:03}",
            date=start + dt.timedelta(row.day),
            amount=Decimal(f"{row.amount}.00"),
            currency="USD",
            channel=row.channel,
            sender=row.party if row.incoming else account,
            receiver=account if row.incoming else row.party,
            location=row.location,
            memo=rng.choice(MEMOS) if rng.random() < 0.2 else None,
        )
        for number, (row, _) in enumerate(ledger, 1)
    )
    evidence = tuple(t.id for t, (_, in_pattern) in zip(transactions, ledger, strict=True) if in_pattern and typology)
    return Case(
        id=case_id,
        subject=Subject(name=customer.name, account=account, profile=f"{customer.profile} (synthetic)"),
        transactions=transactions,
        assessment=Assessment(typology=typology, evidence=evidence, also_accept=ALSO_ACCEPT.get(typology or "", ())),
    )
