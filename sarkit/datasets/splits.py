"""Split cases so that no account is on both sides."""

from collections.abc import Sequence
from random import Random

from reward.case import Case, InputError
from sarkit.importers.cases import linked
from sarkit.prose.draft.vocabulary import is_account


def accounts(case: Case) -> set[str]:
    """The case's own accounts and every other account number. A name such as `City Water` links no two cases."""
    parties = {party for t in case.transactions for party in (t.sender, t.receiver) if party and is_account(party)}
    numbers = {number for t in case.transactions for number in (t.sender_account, t.receiver_account) if number}
    return parties | numbers | set(case.accounts)


def split_cases(cases: Sequence[Case], eval_share: float = 0.2, seed: int = 0) -> tuple[list[Case], list[Case]]:
    """Training and evaluation cases. Cases that share an account, however indirectly, stay together."""
    if not 0 < eval_share < 1:
        raise InputError(f"the evaluation share must be between 0 and 1; got {eval_share}")
    clusters = linked([accounts(case) for case in cases])
    Random(seed).shuffle(clusters)
    # Each label fills a quota of its own, so that a small evaluation split has both.
    kinds = [bool(case.assessment and case.assessment.suspicious) for case in cases]
    room = {kind: max(1, round(kinds.count(kind) * eval_share)) for kind in (False, True)}
    held: set[int] = set()
    for cluster in clusters:
        needs = {kind: sum(kinds[index] == kind for index in cluster) for kind in room}
        if all(needs[kind] <= room[kind] for kind in room) and len(held) + len(cluster) < len(cases):
            held.update(cluster)
            room = {kind: room[kind] - needs[kind] for kind in room}
    if not held:
        raise InputError(
            f"the {len(cases)} cases cannot be split with no account on both sides; add cases, or raise the share"
        )
    return [c for i, c in enumerate(cases) if i not in held], [c for i, c in enumerate(cases) if i in held]
