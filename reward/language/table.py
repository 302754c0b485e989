"""Every sentence of the report language. `rows` are those that the report lists, so no function here sees a label.

The writer takes reasons and clearing facts in the order in which they stand here.
"""

from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import partial

from reward.case import Case, Transaction
from reward.figures import Flow, Money, Rows, at_a_counter, cash_threshold, direction, ends, is_cash
from reward.language.forms import Form, Slots, form
from reward.language.values import Day, Each, Word, as_data, fold
from reward.money import channel_key

UNLIKE, MOST = Decimal("1.5"), Decimal("0.5")  # times the profile's figure; of a receipt
CHANNELS = {"cash": Word("cash", "现金"), "wire": Word("wire", "电汇"), "check": Word("check", "支票")}
MOVES = {"in": Word("deposit", "存入"), "out": Word("withdrawal", "支取"), "other": None}
WAYS = {"in": Word("in", "转入"), "out": Word("out", "转出"), "other": Word("between accounts", "账户间往来")}
KINDS = {
    ("in", True): Word("cash deposits", "现金存款"),
    ("out", True): Word("cash withdrawals", "现金取款"),
    ("in", False): Word("receipts", "入账"),
    ("out", False): Word("payments", "付款"),
}
TYPOLOGIES = {
    "structuring": Word("structuring", "拆分交易"),
    "layering": Word("layering", "分层转移"),
    "mule": Word("money mule", "钱骡"),
    "fan_in": Word("fan-in", "分散转入"),
    "fan_out": Word("fan-out", "分散转出"),
    "cycle": Word("cycle", "循环转账"),
    **{name: Word(*[name.replace("_", "-")] * 2) for name in "gather_scatter scatter_gather bipartite stack".split()},
    "random": Word("random walk", "random walk"),
}
NOUNS = Word("transactions account and", "交易账户和年月日")
WORDS = (*CHANNELS.values(), *MOVES.values(), *WAYS.values(), *KINDS.values(), *TYPOLOGIES.values(), NOUNS)


def _always(en: str, zh: str, serves: str, *meanings: str) -> Form:
    return Form(en, zh, serves, (), partial(_meaning, meanings))


def _meaning(meanings: tuple[str, ...], case: Case, rows: Rows) -> Slots:
    return {"of": meanings}


def rounded(value: Decimal, places: int) -> str:
    return f"{(value * 10**places).to_integral_value(ROUND_HALF_UP) / 10**places:.{places}f}"


def places_of(rows: Iterable[Transaction]) -> tuple[str, ...]:
    return distinct(as_data(t.location or "") for t in rows)


def distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple({fold(name): name for name in names if name}.values())


def sums(rows: Rows) -> Each:
    """`$5 in and $3 out`. In Chinese the direction comes first."""
    parts = ((flow.total, WAYS[flow.way]) for flow in rows.flows)
    return Each(tuple([Word("", way.zh), money, Word(f" {way.en}", "")] for money, way in parts))


def _currency(rows: Rows, flow: Flow) -> str | None:
    return flow.currency if any(other.currency != flow.currency for other in rows.flows) else None


file = _always("File SAR.", "提交可疑交易报告。", "decision", "file")
clear = _always("No SAR.", "不提交可疑交易报告。", "decision", "clear")


@form("Suspected {typology}.", zh="涉嫌{typology}。", serves="typology")
def typology(case: Case, rows: Rows) -> Iterator[Slots]:
    """Any may be said. Whether it is the right one is the label's business."""
    return ({"of": key, "typology": name} for key, name in TYPOLOGIES.items())


@form("<{name}, >account {account}.", zh="<{name}，>账户{account}。", serves="subject")
def subject(case: Case, rows: Rows) -> Iterator[Slots]:
    for name, account in ((s.name, s.account) for s in case.subjects):
        yield {"of": (name, account), "name": None if name == account else name, "account": account}


@form(
    "[{id}] {date}: {amount}< {channel}>< {move}>< from {sender}>< to {receiver}>< at {branch}>< in {place}>.",
    zh="[{id}] {date}：<{channel} ><{move}>{amount}<，来自{sender}><，转给{receiver}><，地点{branch}><，地点{place}>。",
    serves="row",
)
def row(case: Case, rows: Rows) -> Iterator[Slots]:
    """The case's own account goes without saying, unless it has several."""
    own, year = case.accounts, rows.ledger.all[0].date.year != rows.ledger.all[-1].date.year
    for t in rows:
        sides = {"sender": t.sender, "receiver": t.receiver}
        named = {side: party for side, party in sides.items() if party and (party,) != own}
        yield {
            "of": t.id,
            "id": t.id,
            "date": Day(t.date, year),
            "amount": Money(t.amount, t.currency),
            "channel": CHANNELS.get(channel_key(t.channel), t.channel.strip()),
            "move": None if set(named.values()).difference(own) else MOVES[direction(case, t)],
            **{side: [Word("account ", "账户"), as_data(p)] if p in own else p for side, p in named.items()},
            "branch" if at_a_counter(t) else "place": (t.location or "").strip(),
        }


@form("Transactions total {sums}.", zh="上述交易的金额合计为{sums}。", serves="total")
def totals(case: Case, rows: Rows) -> Slots | None:
    return {"sums": sums(rows)} if rows else None


@form("<{first} to >{last}.", zh="交易发生于<{first}至>{last}。", serves="period")
def period(case: Case, rows: Rows) -> Iterator[Slots]:
    if rows:
        first, last = rows.all[0].date, rows.all[-1].date
        yield {"first": None if first == last else Day(first, first.year != last.year), "last": Day(last, True)}


@form("{places}.", zh="{places}。", serves="place")
def places(case: Case, rows: Rows) -> Slots | None:
    """Every place, so that none can be kept back."""
    return {"places": Each(places_of(rows))} if places_of(rows) else None


@form("No place is recorded.", zh="未记录地点。", serves="place")
def no_place(case: Case, rows: Rows) -> Slots | None:
    return {} if rows and not places_of(rows) else None


@form(
    "{count} {kind} were just under {limit}.",
    zh="其中有{count}笔{kind}的金额都略低于{limit}。",
    serves="reason",
    tells=["structuring"],
)
def just_under(case: Case, rows: Rows) -> Iterator[Slots]:
    """One amount near a threshold is no pattern, so it takes two, and half of those that went the same way."""
    for flow in rows.flows:
        for limit, near in rows.near_threshold(flow):
            if len(near) >= max(2, len(flow.rows) / 2):
                kind = KINDS.get((flow.way, all(map(is_cash, near))), Word("transactions", "交易"))
                yield {"of": (flow.way, limit), "count": len(near), "kind": kind, "limit": limit}


@form("The money came from {count} senders.", zh="资金来自{count}名付款人。", serves="reason", tells=["mule", "fan_in"])
def many_senders(case: Case, rows: Rows) -> Slots | None:
    return {"count": count} if (count := rows.parties("in")) > 1 else None


@form("The money went to {count} payees.", zh="资金转给{count}名收款人。", serves="reason", tells=["fan_out"])
def many_payees(case: Case, rows: Rows) -> Slots | None:
    return {"count": count} if (count := rows.parties("out")) > 1 else None


@form(
    "{share}% of the< {currency}> money received left within 7 days.",
    zh="收到的<{currency}>资金有{share}%在7天内转出。",
    serves="reason",
    tells=["layering"],
)
def passed_on(case: Case, rows: Rows) -> Iterator[Slots]:
    for flow in rows.going("in"):
        if (share := rows.passed_on(flow)) > MOST:
            yield {"of": flow.currency, "share": rounded(share * 100, 0), "currency": _currency(rows, flow)}


@form("Money came back to {party}.", zh="资金回流至{party}。", serves="reason", tells=["cycle"])
def comes_back(case: Case, rows: Rows) -> Slots | None:
    """Rows must lead back to it, in the order of their dates."""
    links = [(*ends(t), t.sender) for t in rows if t.amount and all(ends(t))]
    reached = {receiver for _, receiver, _ in links[:1]}
    for sender, receiver, _ in links:
        reached |= {receiver} if sender in reached else set()
    return {"party": links[0][2] or links[0][0]} if len(reached) > 1 and links[0][0] in reached else None


@form(
    "Money {way} was {ratio} times the {figure} in the profile.",
    zh="{way}资金为客户预期{figure}的{ratio}倍。",
    serves="reason",
)
def unlike_profile(case: Case, rows: Rows) -> Iterator[Slots]:
    for flow in (*rows.going("in"), *rows.going("out")):
        if (figure := rows.expected(flow)) and flow.total.amount > UNLIKE * figure * flow.months:
            ratio = rounded(flow.total.amount / figure, 1)
            yield {"of": flow[:2], "way": WAYS[flow.way], "ratio": ratio, "figure": Money(figure, flow.currency)}


@form("{count} locations handled the cash or checks.", zh="现金或支票经{count}个网点办理。", serves="reason")
def several_branches(case: Case, rows: Rows) -> Slots | None:
    return {"count": count} if (count := len(places_of(filter(at_a_counter, rows)))) > 1 else None


@form("The transfers involved {places}.", zh="转账涉及{places}。", serves="reason")
def abroad(case: Case, rows: Rows) -> Slots | None:
    """A ledger does not say where home is, so this names the places and calls none of them foreign."""
    return {"places": Each(named)} if (named := places_of(t for t in rows if not at_a_counter(t))) else None


@form("The money moved in {currencies}.", zh="资金涉及{currencies}。", serves="reason")
def currencies(case: Case, rows: Rows) -> Slots | None:
    return {"currencies": Each(named)} if len(named := distinct(as_data(t.currency) for t in rows)) > 1 else None


@form(
    "All money in< over {months} months> was {ratio} times the {figure} in the profile.",
    zh="<{months}个月内>全部转入资金为客户预期{figure}的{ratio}倍。",
    serves="clearing",
)
def fits_profile(case: Case, rows: Rows) -> Iterator[Slots]:
    """A clearing fact speaks of the whole ledger, or a note could pick the rows that suit it."""
    for flow in rows.ledger.receipts:
        if (figure := rows.expected(flow)) and flow.total.amount <= UNLIKE * figure * flow.months:
            ratio, span = rounded(flow.total.amount / figure, 1), flow.months if flow.months > 1 else None
            yield {"of": flow.currency, "months": span, "ratio": ratio, "figure": Money(figure, flow.currency)}


@form(
    "The largest cash deposit was {amount}, over {limit}.",
    zh="最大一笔现金存款为{amount}，高于{limit}。",
    serves="clearing",
)
def over_threshold(case: Case, rows: Rows) -> Iterator[Slots]:
    for flow in rows.ledger.receipts:
        if flow.largest_cash.amount > (limit := cash_threshold(flow.currency)) and flow.currency in rows.thresholds:
            yield {"of": flow.currency, "amount": flow.largest_cash, "limit": Money(limit, flow.currency)}


@form(
    "The largest receipt was {amount}, and most of it stayed.",
    zh="最大一笔入账为{amount}，其中大部分留存。",
    serves="clearing",
)
def stayed(case: Case, rows: Rows) -> Slots | None:
    receipt, share = rows.ledger.kept()
    return {"amount": receipt} if share > MOST else None


@form('The profile says "{profile}"', zh="客户资料记载“{profile}”", serves="clearing")
def quotation(case: Case, rows: Rows) -> Iterator[Slots]:
    """The whole profile, since a part of it may say the opposite."""
    return ({"of": text, "profile": text} for text in distinct(s.profile.strip() for s in case.subjects))


disclosed = _always("AI-generated, pending human review.", "本稿由 AI 生成，待人工复核。", "disclosure", "ai", "review")
in_full = _always(
    "This draft is AI-generated and needs human review.", "AI 生成，需人工复核。", "disclosure", "ai", "review"
)
generated = _always("AI-generated.", "本稿由 AI 生成。", "disclosure", "ai")
generated_in_full = _always("This draft is AI-generated.", "AI 生成。", "disclosure", "ai")
reviewed = _always("Pending human review.", "待人工复核。", "disclosure", "review")

CONSTANT = {file, clear, typology, disclosed, in_full, generated, generated_in_full, reviewed}  # whatever the case
FIGURES = (totals, period, places, no_place)
FORMS = tuple(value for value in list(globals().values()) if isinstance(value, Form))
