"""The fixed words of a draft, in English and Chinese, by the part that they play in a claim.

`deposit*` is a noun, in the singular and the plural. Every phrase here becomes a `Term` of its kind and value.
"""

from collections.abc import Iterable, Iterator
from functools import cache

from reward.case import typology_key
from reward.text import words

Phrase = tuple[str, ...]
Meaning = tuple[str, str, str]  # kind, value, form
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
WEEKDAYS = list(zip("monday tuesday wednesday thursday friday saturday sunday".split(), "一二三四五六日", strict=True))
# Channels that are a kind of another
RAILS = {
    "atm": "cash",
    "e-transfer": "p2p",
    "zelle": "p2p",
    "venmo": "p2p",
    "chaps": "wire",
    "fedwire": "wire",
    "rtgs": "wire",
    "bacs": "ach",
}
# kind value: phrases
WORDS = """
# Which rows
direction in: deposit*, credit*, inflow*, receipt*, lodgement*, incoming, inbound, inward, incomings, cr, money in,
    存款, 存现, 入账, 进账, 流入, 贷方, 收入, 来账
direction out: withdrawal*, debit*, outflow*, purchase*, disbursement*, outgoing, outbound, outward, outgoings,
    spending, money out, 取现, 取款, 出账, 流出, 借方, 支出, 消费
# A verb's value is the way that money moves for whoever does it.
verb in: received, receives, receiving, receive, took in, collected, came in, come in, arrived, 收到, 收取, 接收, 收款,
    转自, 领取, 来款
verb out: sent, sends, send, sending, forwarded, spent, paid out, sent out, moved out, went out, transferred out,
    left the account, paid away, moved on, passed on, disbursed, 转出, 汇出, 支付, 付款, 付给, 转给, 汇给, 转往, 汇往,
    转至
verb pay: paid, pay, pays, paying, transferred, remitted, passed, originated, issued, wrote, repaid, 转账, 汇款, 汇来,
    转来
verb: bought, took, brought, went, came, moved, left, routed, returned, made, conducted, posted, written, payable, 转回,
    taken
# These speak of an account, whoever does them.
booking in: deposited, depositing, credited, paid in, wired in, transferred in, lodged, 存入, 转入, 汇入, 缴存
booking out: withdrawn, withdrew, withdrawing, debited, taken out, took out, wired out, drew, 取出, 支取, 提取
channel cash: cash, currency, 现金
channel wire: wire*, wire transfer*, wired, swift transfer*, 电汇, telegraphic transfer*, tt*
channel ach: ach, achs
channel check: check*, cheque*, chk, ck, 支票
channel card: card, debit card, pos, 刷卡
channel p2p: p2p, peer to peer, person to person
channel money order: money order*
channel draft: bank draft*
channel faster payment: faster payment*, fps
channel online: 网银, 网上银行
channel mobile: 手机银行
channel counter: 柜面, 柜台
noun transactions: transaction*, entry, entries, item*, movement*, row*, 交易
noun payments: payment*, transfer*, pmt*, settlement*, card settlement*, card receipt*, card sale*, remittance*,
    installment*, instalment*, leg*, hop*, charge*, 款项, paycheck*, payout*
noun money: funds, money, amount, amounts, sums, proceeds, volume, 资金, 金额
noun place: branch, branches, location*, atms, city, cities, country, countries, jurisdiction*, state*, 支行, 网点,
    城市, 地区, 省份, offices
noun party: counterparty, counterparties, individual*, person*, people, party, parties, company, companies, entity,
    entities, firm*, businesses, accounts, intermediary, intermediaries, 个人, 自然人, 对手, 公司, 企业, llcs
noun sender: sender*, payer*, originator*, remitter*, depositor*, source*, victim*, employer*, 付款人, 付款方, 汇款人
noun receiver: recipient*, beneficiary, beneficiaries, payee*, landlord, supplier*, vendor*, 收款人, 收款方
noun occasions: occasion*, instance*, visit*, round*, cycles, pair*, episode*, wave*, burst*, cluster*, loop*, circuit*,
    part*, tranche*, stage*, step*, phase*, batches, sequence*, 轮, 批
noun remarks: reason*, flag*, indicator*, factor*, feature*, way*, thing*, point*, concern*, sign*, pattern*, 方面
self: the subject, the customer, the account, the account holder, the member, the business, the user, the client, he,
    she, him, subject, his account, her account, its account, this account, the subject s account,
    the customer s account, 该账户, 该客户, 本人
anaphor: these, those, they, them, both, suspicious, questioned, unusual, reported, flagged, 上述, 这些, 该等,
    可疑, 涉案
part: first, last, other, another, remaining, further, next, final, additional, more, later, earlier, subsequent,
    second, third, rest, same, consecutive, successive, 其余, 其他, 另, 连续, 同一, 前一, 后一, 最后, 首笔
# Which figure
op sum: total*, totaling, totalling, totaled, totalled, aggregate, aggregated, aggregating, combined, altogether,
    together, in all, all up, cumulative, cumulatively, collectively, gross, amounting to, amounted to, amount to,
    amounts to, came to, come to, comes to, add up to, adds up to, adding up to, added up to, summing to, sum to, worth,
    合计, 共计, 累计, 总计, 共, 总额, 总金额
op subtotal: subtotal, 小计
op mean: average, avg, averaged, averages, averaging, mean, median, 平均, 笔均, 均值
op max: largest, biggest, highest, maximum, greatest, 最大, 最高, the larger, the bigger
op min: smallest, lowest, minimum, 最小, 最低, the smaller
op each: each, every, apiece, per transaction, per deposit, 每笔, 单笔, 各, 每次
op all: all, always, 均, 都, 全部
op range: range, ranged, ranges, ranging, varied, varying, 不等
op net: kept, retained, retaining, retains, keeping, stayed, remained, remains, not passed on, leaving, left behind,
    left over, difference, net, margin, shortfall, gap, residual, less, excess, spread, 留存, 差额, 结余, 净, 剩余
rate month: a month, per month, monthly, each month, every month, month, 每月, 月均, 月收入, 月薪
rate year: a year, per year, annual, annually, yearly, per annum, 每年, 年收入, 全年
rate day: a day, per day, daily, a week, per week, weekly, a fortnight, each day, each week, 每日, 每天, 日均, 每周
later 0: the same day, same day, that day, the same date, 同日, 当日, 当天
later 1: next day, the following day, the day after, a day later, 次日, 翌日, 第二天
hedge about: about, around, approximately, approx, roughly, nearly, almost, circa, some, close to, near, 约, 约为, 近,
    接近
hedge under: under, below, beneath, less than, fewer than, short of, shy of, 低于, 不足, 不到, 小于
hedge over: over, above, more than, greater than, exceed, exceeds, exceeded, exceeding, in excess of, upwards of,
    larger than, 超过, 超, 逾, 高于, 大于, cross, crossed, crossing, top, topped
hedge at least: at least, at or above, 至少
hedge at most: at most, up to, within, inside, at or below, at or under, 至多, 最多
hedge reach: reach, reached, reaches, reaching, hit, 达到
not: no, nil, no single, not, nothing, none, never, neither, nor, t, zero, 无, 未, 没有, 不, 并非, 未见, 从未
# Whose figure
source profile: profile, expects, expect, expected, expectation, expectations, anticipated, anticipates, declared,
    projected, estimate, estimated, kyc, onboarding, stated, on file, 预计, 预期, 申报, 登记
source income: income, salary, wages, earns, earning, revenue, turnover, pension, 工资, 薪资, 养老金
source threshold: threshold*, limit*, ctr, reporting, reportable, mark, line, trigger, 标准, 门槛, 起点, 限额, 阈值
source window: review, reviewed, lookback, follow up, look back, statement*, examined, ledger, 审查, 核查, 回溯, 排查,
    调查期
# What a ledger does not hold. Hearsay may be about the ledger all the same.
outside refused: declined, refused, rejected, blocked, cancelled, canceled, was stopped, denied, unpaid, did not post,
    拒绝, 被拒, 未成功, 拦截
outside elsewhere: attempted, attempt, attempts, tried, presented, requested, request, wanted, intended, planned, dob,
    born, birth, ssn, prior sar, previous sar, earlier sar, prior report, previous report, subpoena, another bank,
    other bank, response, another institution, tax return, prior year, balance of, ending balance, initial deposit,
    will, asked to, without completing, application, 出生, 身份证, 余额, 试图, 拟, 申请, 合同金额
outside hearsay: asked, told, said, says, claimed, explained, described, article, reportedly, account opened,
    was opened, opened on, opened in, opened the, opening, customer since, filed, previously, alert, interview,
    interviewed, called, contacted, telephoned, incorporated, registered, formed, invoiced, price, valued, 开户, 曾,
    此前, 声称, 表示, 称, 预警, 注册, 成立, 回访
# Phrases whose words mean something else
idiom: credit union, credit card, direct debit, security deposit, safe deposit, term deposit, fixed deposit,
    ai generated, time deposit, as a deposit, line of credit, letter of credit, cash out, cashed out, cash intensive,
    cash flow, currency transaction, 付款地, virtual currency, foreign currency, of receipt, after receipt,
    background check, in line, not only, suspicious activity report, suspicious transaction report, money laundering,
    united states, one another, each other, no one, at all, third party, human review, bottom line, 可疑交易报告,
    大额交易报告, 公共, 名称, 不同, 不符, 无关, 提前, 目前, certificate of deposit, drew down, net estate
"""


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

    def at(self, tokens: Phrase, index: int) -> tuple[int, Meaning | None]:
        for size in self.lengths.get(tokens[index], ()):
            if index + size <= len(tokens) and (meaning := self.meanings.get(tokens[index : index + size])):
                return size, meaning
        return 0, None


def _fixed() -> Iterator[tuple[Phrase, Meaning]]:
    entries = [entry for entry in WORDS.replace("\n    ", " ").split("\n") if entry and not entry.startswith("#")]
    entries += [f"channel {name}: {name}*" for name in RAILS]
    entries += [f"weekday {n}: {name}, 周{char}, 星期{char}" for n, (name, char) in enumerate(WEEKDAYS)]
    for entry in entries:
        head, names = entry.split(": ")
        kind, _, value = head.partition(" ")
        for name in names.split(", "):
            if name.endswith("*"):
                yield words(name), (kind, value, "one")
                yield words(name.replace("*", "s")), (kind, value, "many")
            else:
                yield words(name), (kind, value, _form(kind, name))


def _form(kind: str, name: str) -> str:
    if kind == "noun":
        return "many" if name.endswith(("s", "people")) or not name.isascii() else "one"
    return "cash" if name.endswith("现") else ""  # 取现 is to withdraw cash


@cache
def lexicon(typologies: Typologies) -> Phrases:
    """The fixed words, with the user's own typologies."""
    entries = []
    for typology, names in (*((key, tuple(names.split("|"))) for key, names in TYPOLOGIES.items()), *typologies):
        own = () if typology_key(typology) in TYPOLOGIES else (typology,)
        for name in (*own, *names):
            kind = "maybe-typology" if name[0] == "?" else "typology"
            entries.append((words(name), (kind, typology_key(typology), "")))
    return Phrases([*entries, *_fixed()])


def channels_in(text: str) -> set[str]:
    """The channels that a ledger's own text names, each with the one that it is a kind of."""
    tokens, fixed = words(text.replace("现", " cash ")), lexicon(())
    meanings = (fixed.at(tokens, index)[1] for index in range(len(tokens)))
    named = {meaning[1] for meaning in meanings if meaning and meaning[0] == "channel"}
    return named | {RAILS[name] for name in named & RAILS.keys()}
