"""The words of banks' exports: the usual names of columns, and the cells that mean something to an import."""

import re


def _table(text: str) -> dict[str, list[str]]:
    """Each entry is `key: a, b, c`, and may go on in indented lines."""
    entries = (entry.split(": ") for entry in text.strip().replace("\n    ", " ").splitlines())
    return {key: names.split(", ") for key, names in entries}


# Role -> the usual names of its column, as `column_key` spells them, best first. Chinese ones have no spaces.
ROLES = _table("""
date: date, transaction date, txn date, trans date, tran date, booking date, posting date, posted date, post date,
    date posted, completed date, date of transaction, 交易日期, 记账日期, 日期, 交易时间, 交易日, 取引日, 日付,
    effective date, timestamp, date time, datetime, value date, posted, 入账日期, 记账日, 账务日期, 交易创建时间,
    记账时间, datum, buchungstag, buchungsdatum, buchung, transactiedatum, bokföringsdag, dato, date opération,
    date de comptabilisation, fecha, fecha operación, data, data operazione, data operacji, дата, дата операции
amount: amount, transaction amount, txn amount, signed amount, billing amount, amt, value, sum, betrag, bedrag, belopp,
    beløb, beløp, montant, importe, monto, importo, valor, kwota, částka, сумма, 交易金额, 金额, 发生额, 交易发生额,
    发生金额, 人民币金额
debit: debit, debits, debit amount, withdrawal, withdrawals, withdrawal amount, withdrawal amt, money out, paid out,
    amount out, outflow, out, dr, soll, belastung, débit, débito, cargo, addebiti, uscite, 支出, 支出金额, 借方金额,
    记账金额支出, 借方发生额, 借方发生额支取, 借方, 转出金额, 支取金额, 支取, 提款金额, 提款, 支出借, 交易金额支出
credit: credit, credits, credit amount, deposit, deposits, deposit amount, deposit amt, money in, paid in, amount in,
    inflow, in, cr, haben, gutschrift, crédit, crédito, abono, accrediti, entrate, 收入, 收入金额, 贷方金额,
    记账金额收入, 贷方发生额, 贷方发生额收入, 贷方, 转入金额, 存入金额, 存入, 存款金额, 存款, 收入贷, 交易金额收入
direction: direction, dr cr, cr dr, debit credit, credit debit, d c, c d, dc, in out, credit debit indicator,
    debit or credit, debit credit indicator, flow, soll haben, s h, af bij, 借贷标志, 收支, 借贷, 借贷方向, 收付标志,
    收支类型
fee: fee, fees, fee amount, total fees, transaction fee, commission, gebühr, gebühren, frais, comisión, 手续费
balance: balance, running balance, running bal, account balance, ledger balance, closing balance, balance after,
    balance after transaction, new balance, balance amount, saldo, kontostand, saldo nach buchung, saldo na trn,
    saldo na mutatie, solde, zůstatek, остаток, 余额, 账户余额, 联机余额, 残高, 交易余额, 交易后余额, 本次余额, 结余
status: status, transaction status, payment status, state, statut, estado, 交易状态, 当前状态, 状态
currency: currency, currency code, ccy, curr, cur, account currency, billing currency, währung, waehrung, munt, devise,
    moneda, divisa, moeda, waluta, měna, валюта, 记账币种, 币种, 货币, 币别, 交易币种, payment currency
channel: channel, payment method, method, payment type, payment format, mode, 渠道, 交易渠道, 交易方式
type: transaction type, txn type, tran type, tx type, type, 交易类型, 交易名称, 业务类型, 交易类别, 交易种类, 交易分类,
    类型
account: auftragskonto, iban auftragskonto, account, account number, account no, account #, account id, acct, acct no,
    acct number, iban, iban bban, konto, kontonummer, 账号, 账户, 本方账号, 交易账号, 客户账号, 查询账号
name: account name, account holder, customer name, customer, subject, holder, 户名, 客户名称, 账户名称
counterparty: counterparty, counterparty name, counter party, other party, payee payer, payer payee, partner name,
    merchant, merchant name, zahlungspartner, auftraggeber empfänger, auftraggeber begünstigter,
    name zahlungsbeteiligter, beguenstigter zahlungspflichtiger, naam tegenpartij, 对方户名, 交易对手, 交易对方,
    对方账户名, 对方账户名称, 对方名称, 对手户名, 对方姓名, 对方单位, 对方单位名称, 交易对手名称, 交易对方名称,
    对方账号与户名, 对手信息
counterparty_account: counterparty account, counterparty account number, counterparty account no, counterparty iban,
    counter account, other account, partner iban, payee account, payee account number, iban zahlungsbeteiligter,
    tegenrekening, tegenrekening iban bban, 对方账号, 对方账户, 对方卡号账号, 对方账号卡号, 对方卡号, 对手账号,
    交易对手账号, 交易对手账卡号
counterparty_bank: counterparty bank, beneficiary bank, payee bank, 对方开户行, 对方行名, 对方银行
sender: sender, from, sender name, from name, payer, payer name, originator, originator name, source, 付款人
sender_account: sender account, sender account number, sender iban, from account, source account, payer account,
    originator account, 付款账号
receiver: receiver, to, receiver name, to name, payee, payee name, beneficiary, beneficiary name, recipient,
    destination, 收款人
receiver_account: receiver account, receiver account number, receiver iban, to account, destination account,
    beneficiary account, recipient account, 收款账号
location: location, branch, place, country, city, 地点, 网点, 交易地点, 交易网点, 网点名称, 交易机构, 交易场所
memo: memo, description, transaction description, narrative, narration, details, transaction details, particulars, note,
    notes, remarks, purpose, text, verwendungszweck, buchungstext, omschrijving, libellé, concepto, descripción,
    descrizione, descrição, 摘要, 交易摘要, 商品说明, 商品, 备注, 附言, 交易附言, 用途, 交易说明, 摘要说明
ref: id, transaction id, txn id, tx id, trans id, ref, reference, reference number, reference no, ref no,
    transaction reference, transaction number, 流水号, 交易流水号, 交易单号, 交易订单号, 交易号
""")
ROLES["channel"] += ROLES["type"]
PROFILE_ROLES = {"account": ROLES["account"], "name": ["name", *ROLES["name"]]} | _table("""
profile: profile, customer profile, kyc, description, notes
case: case, case id, case number, case no, case #, group, investigation
""")
FINDING_ROLES = {"account": ROLES["account"] + PROFILE_ROLES["case"]} | _table("""
typology: typology, finding
evidence: evidence, transactions, transaction ids, refs
also_accept: also accept
""")

# Names that no export gives to the other party's account
OWN_ACCOUNT = ("account", "account id", "auftragskonto", "iban auftragskonto")

# In a column's name
OF_AN_ACCOUNT = re.compile(r"account|acct|iban|konto|rekening|compte|cuenta|\bcont[oa]\b|účet|账[号户]")
OF_A_CARD = re.compile(r"\bcard ?(?:member|holder|no\b|number|#)|卡号[后末]|信用卡")
OF_A_TOKEN = re.compile(r"^(?:coin|token|asset|crypto(?:currency)?)(?: symbol)?$")
OF_A_FOREIGN_AMOUNT = re.compile(r"foreign|origin|local|fremd|ursprung|target|exchange|fee")

# A direction cell, whole
WAYS = _table("""
in: in, incoming, inbound, inflow, credit, cr, crdt, c, +, deposit, received, income, h, haben, gutschrift, eingang,
    bij, k, kredit, crédit, crédito, credito, abono, ingreso, entrada, приход, 收入, 收, 贷, 贷方, 进, 入, 存入, 转入,
    入金, 입금
out: out, outgoing, outbound, outflow, debit, dr, db, dbit, d, -, withdrawal, sent, expense, s, soll, belastung,
    ausgang, af, debet, débit, débito, debito, cargo, gasto, saída, расход, 支出, 支, 借, 借方, 出, 付, 支取, 转出,
    出金, 출금
neither: neutral, /, 不计收支, 中性交易
""")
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
