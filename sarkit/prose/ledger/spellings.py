"""A party may go by its name or by its account number. Tell which are the same."""

from collections.abc import Iterable

from reward.case import Case, Transaction


def numbered(transactions: Iterable[Transaction]) -> list[tuple[str, str]]:
    """The name and the number of each party that has both in some row."""
    pairs = (pair for t in transactions for pair in ((t.sender, t.sender_account), (t.receiver, t.receiver_account)))
    return list(dict.fromkeys((name, number) for name, number in pairs if name and number and name != number))


def with_one_spelling(case: Case) -> tuple[Transaction, ...]:
    """The rows, with an own account always as its number, and any other party by its name where a row gives one."""
    if not any(t.sender_account or t.receiver_account for t in case.transactions):
        return case.transactions
    own, names = case.accounts, {number: name for name, number in reversed(numbered(case.transactions))}

    def spelt(party: str | None, number: str | None) -> tuple[str | None, str | None]:
        if party in own:
            return party, None
        if number in own:
            return number, None
        if party and party not in names:
            return party, number
        number = party or number
        return (names[number], number) if number in names else (number, None)

    def respelt(t: Transaction) -> Transaction:
        fields = ("sender", "sender_account", "receiver", "receiver_account")
        values = (*spelt(t.sender, t.sender_account), *spelt(t.receiver, t.receiver_account))
        return t.model_copy(update=dict(zip(fields, values, strict=True)))

    return tuple(map(respelt, case.transactions))
