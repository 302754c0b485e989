"""The stories that generated cases tell. Each is a suspicious pattern and its normal twin.

Twins share a customer, and differ in what an analyst would look at: the size of the deposits, the volume against the
profile, who paid, or what was passed on. No profile is kept for one label alone.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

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
JUST_UNDER = (9000, 9990)


@dataclass(frozen=True)
class Row:
    day: int
    amount: int
    channel: str
    incoming: bool
    party: str | None = None
    location: str | None = None


@dataclass(frozen=True)
class Windfall:
    """A large innocent receipt, and the words in the profile that explain it."""

    note: str
    payer: str
    channel: str
    months: tuple[float, float]  # its size, in expected months


HOUSE_SALE = Windfall("Selling a house.", "Escrow", "wire", (15, 45))
PERSONAL = [
    HOUSE_SALE,
    Windfall("Selling a car.", "Motors", "check", (3, 8)),
    Windfall("Awaits a claim.", "Insurance", "ach", (3, 12)),
]
COMMERCIAL = [
    Windfall("Awaits a loan.", "Bank", "ach", (3, 12)),
    Windfall("Awaits a claim.", "Insurance", "ach", (2, 8)),
]


@dataclass(frozen=True)
class Customer:
    name: str
    trade: str
    expects: int  # dollars a month
    mostly: str = ""  # a business's usual channel
    note: str = ""

    @property
    def profile(self) -> str:
        channel = f", mostly {self.mostly}" if self.mostly else ""
        return f"{self.trade}. Expects ${self.expects:,} a month{channel}. {self.note}".strip()


@dataclass(frozen=True)
class Twins:
    """`suspicious` and `normal` are equally long. `normal_expects` is set where the profile is what differs."""

    customer: Customer
    suspicious: list[Row]
    normal: list[Row]
    normal_expects: int | None = None


class Draw:
    """The source of all that is drawn for one pair of cases."""

    def __init__(self, rng: Random, room: int) -> None:
        self.rng = rng
        self.room = room  # the most rows that a pattern may have
        self.brands = rng.sample(BRANDS, len(BRANDS))
        self.people = [f"{a} {b}" for a, b in zip(rng.sample(FIRST_NAMES, 9), rng.sample(LAST_NAMES, 9), strict=True)]
        self.branches = [f"{name} branch" for name in rng.sample(BRANCHES, len(BRANCHES))]  # the first is home

    def money(self, low: float, high: float) -> int:
        """Spread evenly over orders of magnitude, in tens."""
        return max(10, int(math.exp(self.rng.uniform(math.log(low), math.log(high)))) // 10 * 10)

    def thousands(self, low: float, high: float) -> int:
        return round(self.money(low, high), -3)

    def person(self) -> Customer:
        return Customer(self.people.pop(), self.rng.choice(JOBS), self.thousands(2000, 9000))

    def business(self, low: int, high: int, *channels: str) -> Customer:
        shop = self.rng.choice(SHOPS)
        return Customer(f"{self.brands.pop()} {shop}", shop, self.thousands(low, high), self.rng.choice(channels))

    def firm(self) -> str:
        return f"{self.rng.choice(self.brands)} {self.rng.choice(FIRMS)}"

    def deposits_just_under(self, fewest: int) -> list[Row]:
        """Within a few days, each at another branch."""
        count = self.rng.randint(fewest, min(self.room, 6))
        days = sorted(self.rng.sample(range(count + 2), count))
        return [Row(day, self.money(*JUST_UNDER), "cash", True, None, self.branches[n]) for n, day in enumerate(days)]

    def wires_through(self, low: float, high: float, rounds: int) -> list[Row]:
        """Money in from a firm abroad, and nearly all of it soon out to another."""
        rows = []
        for day in range(0, 4 * rounds, 4):
            payer, payee = (f"{brand} {self.rng.choice(FIRMS)}" for brand in self.rng.sample(self.brands, 2))
            origin, destination = self.rng.sample(COUNTRIES, 2)
            amount = self.money(low, high)
            onward = self.money(amount * 0.96, amount * 0.995)
            rows.append(Row(day, amount, "wire", True, payer, origin))
            rows.append(Row(day + self.rng.randint(1, 2), onward, "wire", False, payee, destination))
        return rows

    def rounds(self) -> int:
        return self.rng.randint(1, min(self.room // 2, 3))

    def shrunk(self, rows: list[Row], expects: int) -> list[Row]:
        """The same rows, scaled so that what comes in is a part of the expected month."""
        factor = expects * self.rng.uniform(0.15, 0.6) / sum(row.amount for row in rows if row.incoming)
        return [replace(row, amount=max(10, int(row.amount * factor) // 10 * 10)) for row in rows]

    def windfall(self, kind: Windfall, expects: int, day: int) -> Row:
        amount = self.money(expects * kind.months[0], expects * kind.months[1])
        return Row(day, amount, kind.channel, True, f"{self.brands.pop()} {kind.payer}")

    def everyday(self, most: float) -> Row:
        day, incoming = self.rng.randint(-12, 16), self.rng.random() < 0.4
        channel = self.rng.choice(["ach", "ach", "card", "check", "cash", "wire", "transfer"])
        if channel == "cash":
            most = min(most, 4000)
            return Row(day, self.money(most / 20, most), channel, incoming, None, self.branches[0])
        place = self.rng.choice(COUNTRIES) if channel == "wire" else None
        return Row(day, self.money(most / 20, most), channel, incoming, self.firm(), place)


def cash_unlike_the_profile(draw: Draw) -> Twins:
    """Deposits just under the threshold, from a customer with little cash. The twin has one such at most."""
    customer = draw.person() if draw.rng.random() < 0.5 else draw.business(4000, 30_000, "by card", "by check")
    suspicious = draw.deposits_just_under(fewest=2)
    normal = draw.shrunk(suspicious, min(customer.expects, 10_000))
    if customer.expects >= 15_000:  # one amount near the threshold is no reason to file
        single = draw.rng.randrange(len(normal))
        normal[single] = suspicious[single]
    return Twins(customer, suspicious, normal)


def cash_business(draw: Draw) -> Twins:
    """Takings kept under the threshold, across branches. The twin banks at one branch, over the threshold too."""
    suspicious = draw.deposits_just_under(fewest=3)
    amounts = [draw.money(*draw.rng.choice([JUST_UNDER, (4000, 14_000)])) for _ in suspicious]
    amounts[draw.rng.randrange(len(amounts))] = draw.money(10_500, 18_000)
    normal = [replace(row, amount=a, location=draw.branches[0]) for row, a in zip(suspicious, amounts, strict=True)]
    return Twins(draw.business(60_000, 150_000, "in cash"), suspicious, normal)


def wires_unlike_the_profile(draw: Draw) -> Twins:
    """Wires of several months' turnover pass through. The twin's fit within its month."""
    customer = draw.business(5000, 150_000, "by card", "by check", "by wire", "by wire")
    suspicious = draw.wires_through(customer.expects * 3, customer.expects * 9, draw.rounds())
    return Twins(customer, suspicious, draw.shrunk(suspicious, customer.expects))


def wholesaler(draw: Draw) -> Twins:
    """The same wires in both. The twin's profile expects them."""
    customer = draw.business(4000, 30_000, "by wire")
    wires = draw.wires_through(customer.expects * 3, customer.expects * 6, draw.rounds())
    received = sum(row.amount for row in wires if row.incoming)
    return Twins(customer, wires, wires, normal_expects=draw.thousands(received * 1.5, received * 3))


def house_sale(draw: Draw) -> Twins:
    """A house's price passes between firms abroad. The twin's comes from escrow, and pays off a mortgage."""
    customer = replace(draw.person(), note=HOUSE_SALE.note)
    price = draw.windfall(HOUSE_SALE, customer.expects, day=0)
    suspicious = draw.wires_through(price.amount, price.amount, rounds=1)
    owed = draw.money(price.amount * 0.4, price.amount * 0.95)
    payoff = Row(suspicious[1].day, owed, "wire", False, f"{draw.brands.pop()} Mortgage")
    return Twins(customer, suspicious, [price, payoff])


def collection(draw: Draw) -> Twins:
    """Several people send more than a month's income, which leaves as cash. The twin is repaid by friends."""
    customer = draw.person()
    usual = customer.expects * draw.rng.uniform(1.2, 3)
    rows = [
        Row(draw.rng.randint(0, 1), draw.money(usual * 0.85, usual * 1.2), "transfer", True, draw.people.pop())
        for _ in range(draw.rng.randint(min(draw.room - 1, 3), min(draw.room - 1, 6)))
    ]
    total = sum(row.amount for row in rows)
    rows.append(
        Row(draw.rng.randint(2, 3), draw.money(total * 0.92, total * 0.99), "cash", False, None, draw.branches[0])
    )
    return Twins(customer, rows, draw.shrunk(rows, customer.expects))


STORIES: dict[str, list[Callable[[Draw], Twins]]] = {
    "structuring": [cash_unlike_the_profile, cash_business],
    "layering": [wires_unlike_the_profile, wholesaler, house_sale],
    "mule": [collection],
}
