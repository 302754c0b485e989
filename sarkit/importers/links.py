"""Group things that share an account."""

from collections.abc import Collection, Iterator, Sequence


def linked(accounts: Sequence[Collection[str]]) -> Iterator[list[int]]:
    """The indexes of each group of items that share an account, however indirectly."""
    holders: dict[str, list[int]] = {}
    for index, own in enumerate(accounts):
        for account in own:
            holders.setdefault(account, []).append(index)
    seen: set[int] = set()
    for start in range(len(accounts)):
        if start not in seen:
            seen.add(start)
            group = [start]
            for index in group:  # grows as it is walked
                found = {other for account in accounts[index] for other in holders.pop(account, ())} - seen
                seen |= found
                group += found
            yield group
