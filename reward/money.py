"""The names of currencies and channels, shared by the parser, the writers and the importers."""

from decimal import Decimal

DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN"

# How a currency is written, in lower case -> the codes that it may mean. The first is the usual one.
_WRITTEN = {
    "$|dollar|dollars": DOLLARS,
    "us$|us $|u.s. dollar|u.s. dollars|us dollar|us dollars|美元|美金": "USD",
    "c$|ca$|can$|canadian dollar|canadian dollars|加元": "CAD",
    "a$|au$|australian dollar|australian dollars|澳元": "AUD",
    "hk$|hong kong dollars|港元|港币": "HKD",
    "s$|singapore dollars": "SGD",
    "nz$": "NZD",
    "r$|brazil real|brazilian real|reais": "BRL",
    "mx$|mexican peso|mexican pesos": "MXN",
    "peso|pesos": "MXN PHP COP CLP ARS",
    "€|euro|euros|欧元": "EUR",
    "£|pound|pounds|sterling|uk pound|uk pounds|british pounds|英镑": "GBP",
    "¥": "CNY JPY",
    "元|圆|块|人民币|rmb|yuan|renminbi|cn¥": "CNY",
    "yen|japanese yen|日元|円": "JPY",
    "₹|rs|rs.|rupee|rupees|indian rupees|卢比": "INR PKR LKR",
    "₽|ruble|rubles|rouble|roubles|卢布": "RUB",
    "₪|shekel|shekels": "ILS",
    "franc|francs|swiss franc|swiss francs": "CHF",
    "riyal|riyals|saudi riyal|saudi riyals": "SAR",
    "dirham|dirhams": "AED",
    "₩": "KRW",
    "₦|naira": "NGN",
    "₿|bitcoin|bitcoins": "BTC",
}
CODES = f"{DOLLARS} EUR GBP CNY JPY INR RUB ILS CHF SAR AED BRL KRW NGN BTC SEK NOK DKK PLN CZK ZAR THB MYR IDR".split()
CURRENCIES = {code.lower(): (code,) for code in CODES} | {
    name: tuple(codes.split()) for names, codes in _WRITTEN.items() for name in names.split("|")
}
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
# Reporting and record-keeping thresholds that a draft may name without the ledger holding them.
THRESHOLDS = {
    currency: tuple(map(Decimal, values))
    for currency, values in {
        "USD": (2_000, 3_000, 5_000, 10_000, 25_000),
        "CNY": (50_000, 200_000, 500_000, 2_000_000),
        "EUR": (1_000, 10_000, 15_000),
        "GBP": (10_000,),
        "CAD": (10_000,),
        "AUD": (10_000,),
        "INR": (50_000, 1_000_000),
    }.items()
}

# A channel -> its usual names in ledgers and drafts.
CHANNELS = {
    "cash": "cash|现金",
    "wire": "wire|wires|wired|wire transfer|电汇",
    "ach": "ach",
    "check": "check|checks|cheque|cheques|支票",
    "card": "card|credit card|debit card|刷卡",
}
_CHANNEL_OF = {name: channel for channel, names in CHANNELS.items() for name in names.split("|")}


def channel_key(name: str) -> str:
    """`Cheque` is `check`. A channel of the user's own keeps its name."""
    name = name.strip().lower()
    return _CHANNEL_OF.get(name, name)


def show(amount: Decimal, currency: str) -> str:
    """`$9,500`, `CNY 1,260.50`: exact, and without zero cents."""
    places = -int(amount.normalize().as_tuple().exponent)
    number = f"{amount:,.{max(places, 2) if places > 0 else 0}f}"
    return f"{SYMBOLS[currency]}{number}" if currency in SYMBOLS else f"{currency} {number}"
