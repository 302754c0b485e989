"""Which column of a ledger holds what."""

import re
from collections.abc import Mapping

from reward.datasets.importers.tables import column_key
from reward.money import CURRENCIES

# Role -> the usual names of its column, best first.
ROLES = {
    "date": "date|transaction date|txn date|trans date|tran date|booking date|posting date|posted date|post date"
    "|date posted|timestamp|date time|datetime|value date|posted|datum|buchungstag"
    "|buchungsdatum|fecha|交易日期|日期|交易时间",
    "amount": "amount|transaction amount|txn amount|signed amount|amt|value|sum|betrag|montant|importe|交易金额|金额",
    "debit": (
        "debit|debits|debit amount|withdrawal|withdrawals|withdrawal amount|money out|paid out|amount out|out|dr|soll"
        "|débit|支出|支出金额|借方金额"
    ),
    "credit": (
        "credit|credits|credit amount|deposit|deposits|deposit amount|money in|paid in|amount in|in|cr|haben|crédit"
        "|收入|收入金额|贷方金额"
    ),
    "direction": (
        "direction|dr cr|cr dr|debit credit|credit debit|d c|c d|dc|in out|credit debit indicator|debit or credit"
        "|flow|借贷标志|收支"
    ),
    "currency": "currency|currency code|ccy|curr|cur|währung|devise|moneda|币种",
    "channel": (
        "channel|payment method|method|payment type|payment format|mode|transaction type|txn type|type|渠道"
        "|交易渠道|交易方式"
    ),
    "account": (
        "account|account number|account no|account #|account id|acct|acct no|acct number|iban|konto"
        "|kontonummer|账号|账户"
    ),
    "name": "account name|account holder|customer name|customer|subject|holder|户名|客户名称",
    "counterparty": (
        "counterparty|counterparty name|counter party|other party|payee payer|payer payee|merchant|counterparty "
        "account|对方户名|交易对手"
    ),
    "sender": "sender|from|from account|sender account|sender name|payer|originator|source account|source|付款人",
    "receiver": (
        "receiver|to|to account|receiver account|receiver name|payee|beneficiary|recipient|destination account"
        "|destination|收款人"
    ),
    "location": "location|branch|place|country|city|地点|网点",
    "memo": (
        "memo|description|transaction description|narrative|details|particulars|note|notes|remarks|purpose"
        "|verwendungszweck|libellé|摘要|备注"
    ),
    "ref": (
        "id|transaction id|txn id|tx id|trans id|ref|reference|reference number|reference no|ref no|transaction "
        "reference|transaction number|流水号"
    ),
}
PROFILE_ROLES = {
    "account": ROLES["account"],
    "name": f"name|{ROLES['name']}",
    "profile": "profile|customer profile|kyc|description|notes",
}
FINDING_ROLES = {
    "account": ROLES["account"],
    "typology": "typology|finding",
    "evidence": "evidence|transactions|transaction ids|refs",
    "also_accept": "also accept",
}


def header_currency(name: str) -> tuple[str, str]:
    """`amount eur` is the column `amount`, in euros."""
    stem, _, last = name.rpartition(" ")
    return (
        (re.sub(" in$", "", stem) if stem.startswith("amount") else stem, last)
        if stem and last in CURRENCIES
        else (name, "")
    )


def assign(names: list[str], roles: Mapping[str, str], chosen: Mapping[str, str] | None = None) -> dict[str, str]:
    """Role -> column. The user's own choices come first."""
    found = {role: key for role, name in (chosen or {}).items() if (key := column_key(name)) in names}
    stems = {header_currency(name)[0]: name for name in reversed(names) if name not in found.values()}
    for role, usual in roles.items():
        if role not in (chosen or {}) and (name := next((stems[n] for n in usual.split("|") if n in stems), None)):
            found[role] = name
    return found
