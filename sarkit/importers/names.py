"""The words of banks' exports: the lists of names.toml, and patterns for the cells that mean something to an import."""

import re
import tomllib
from pathlib import Path

from reward.money import CURRENCIES

Roles = dict[str, list[str]]  # a role -> the usual names of its column, best first

LISTS: dict[str, dict[str, list[str]]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ROLES = LISTS["ledger"]
ROLES["channel"] += ROLES["type"]
PROFILE_ROLES = {"account": ROLES["account"], "name": ["name", *ROLES["name"]]} | LISTS["profiles"]
FINDING_ROLES = {"account": ROLES["account"] + PROFILE_ROLES["case"]} | LISTS["findings"]
MONTHS = [tuple(starts) for starts in LISTS["months"].values()]

ISO_CODES = frozenset(LISTS["codes"]["iso"])
CODES = ISO_CODES.union(LISTS["codes"]["tokens"])
# How a ledger writes a currency -> the codes that it may mean
WRITTEN = {code.lower(): (code,) for code in CODES} | CURRENCIES
WRITTEN |= {name: (*CURRENCIES.get(name, ()), *codes) for name, codes in LISTS["currencies"].items()}

# Names that no export gives to the other party's account
OWN_ACCOUNT = ("account", "account id", "auftragskonto", "iban auftragskonto")

# In a column's name
OF_AN_ACCOUNT = re.compile(r"account|acct|iban|konto|rekening|compte|cuenta|\bcont[oa]\b|účet|账[号户]")
OF_A_CARD = re.compile(r"\bcard ?(?:member|holder|no\b|number|#)|卡号[后末]|信用卡")
OF_A_TOKEN = re.compile(r"^(?:coin|token|asset|crypto(?:currency)?)(?: symbol)?$")
OF_A_FOREIGN_AMOUNT = re.compile(r"foreign|origin|local|fremd|ursprung|target|exchange|fee")

# A direction cell, whole
WAYS = LISTS["ways"]
WAY_OF = dict.fromkeys(WAYS["in"], True) | dict.fromkeys(WAYS["out"], False)
# A wallet calls these neutral, as its holder is on both sides. The money still left the wallet, or entered it.
WALLET_MOVE = re.compile(r"(?:零钱|余额|账户)?(?:(?P<out>提现|cash.?out|withdrawal)|充值|top.?up)")

# In a longer text, such as the type "Cash deposit". A credit card or a credit transfer goes either way.
SAYS_IN = re.compile(
    r"(?:\b(?:in(?! store| branch| person| app)|incoming|inbound|inward|inflow|credit|cr|crdt|dep|received)|deposits?)"
    r"\b(?! card| transfer)|[收转存汇]入|存现|存款|贷(?!款|记卡)"
)
SAYS_OUT = re.compile(
    r"(?:\b(?:out|outgoing|outbound|outward|outflow|debit|dr|dbit|wdl|sent)|withdraw(?:als?)?)\b(?! card)"
    r"|(?:^|card |pos |online )purchase$|(?:wire|atm|ach|card|bank|monthly|overdraft) fee$|che(?:ck|que) paid"
    r"|[支转汇]出|[支提]取|取[现款]|消费(?!退|贷|返)|借(?!款|记卡)"
)
UNDOES = re.compile(r"revers|returned|冲正|撤销")
A_PURCHASE = re.compile(r"消费(?!退|贷|返|撤|冲)|^(?:card |pos )?purchase\b(?! order| refund| return)")  # in a memo
REPAYS_A_CARD = re.compile(r"thank you|payment received|directpay|paiement.*merci")

# A status cell
UNSETTLED = re.compile(
    r"\b(?:declined|denied|rejected|failed|unsuccessful|reverted|cancell?ed|void(?:ed)?|expired|abgelehnt)\b"
    r"|^(?:pending|processing|scheduled|authori[sz]ed|vorgemerkt)$|关闭|失败|已撤销"
)

# A cell, whole, of a row that sums others up
_WHICH = "opening|closing|beginning|ending|starting|start|end|previous|prior|new|final|initial|available|daily"
BALANCE = re.compile(
    rf"(?:(?:{_WHICH}) (?:ledger |statement )?balance(?: (?:as of|as at|on|at) .*)?"
    r"|(?:balance )?(?:(?:brought|carried) (?:forward|fwd|over)|[bc]/(?:f|d|fwd))|balance (?:forward|as of .*|as at .*)"
    r"|(?:anfangs|end|schluss)saldo|(?:alter |neuer )?kontostand|saldo (?:anterior|inicial|iniziale|finale?|do dia)"
    r"|(?:ancien|nouveau) solde|solde (?:initial|final|au .*)|(?:期初|期末|上期)余额)\W*"
)
TOTAL = re.compile(
    r"(?:(?:grand|sub|page|daily|monthly)[ -]?totals?|(?:(?:debit|credit) )?turnover"
    r"|totals? (?:debits?|credits?|deposits|withdrawals|in|out)|.{0,4}(?:合计|总计|小计))\W*"
)
MAYBE_TOTAL = re.compile(  # Total also sells fuel
    r"(?:totals?(?: amount| for .*| of .*)?|totaal|totale|sum|summe|balance|saldo|solde)\b\W*"
)

# A finding, as `typology_key` spells it
CLEARED = re.compile(
    r"none|normal|clear|no|fp|benign|legitimate|no_(?:further_)?action|nfa|ok|negative|no_findings?|no_filing|正常|误报"
    r"|(?:.*[\W_])?(?:cleared|false_?(?:positive|alarm|alert)s?|no_sar|no[tn]?_?suspicio(?:us|n))(?:[\W_].*)?"
)
UNDECIDED = re.compile(r"n/?a|unknown|pending|open|closed|tbd|(?:under|in)_review|not_(?:a_)?(?:clear|false).*|\W*")
