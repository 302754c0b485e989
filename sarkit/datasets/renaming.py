"""The same generated cases under other ids and names: to teach copying, and to see what a model has memorised."""

import re
from random import Random

from reward.case import Case
from sarkit.datasets.stories import BRANDS, FIRST_NAMES, LAST_NAMES

UNSEEN = (
    "Abara Bellamy Castell Dunmore Eskildsen Farrow Galvan Hollis Ingram Jovic Kestrel Lindqvist Marlowe Nakamura "
    "Okafor Pruitt Quiroga Rinaldi Sandoval Thorne Umber Varga Whitlock Yilmaz Zeller"
).split()
KNOWN = re.compile(rf"\b(?:{'|'.join([*FIRST_NAMES, *LAST_NAMES, *BRANDS])})\b")
GENERATED_ID = re.compile(r"\bT\d{3,}\b")


def renamed(case: Case) -> Case:
    """With names, and ids such as `K58`, that training never shows. A firm keeps the word for its trade."""
    rng, text = Random(f"renamed/{case.id}"), case.to_json()
    words = list(dict.fromkeys(KNOWN.findall(text)))
    names = dict(zip(words, rng.sample(UNSEEN, len(words)), strict=True))
    return _with_ids(KNOWN.sub(lambda match: names[match[0]], text), rng, "DKPR", digits=2)


def renumbered(case: Case) -> Case:
    """With ids that cannot be guessed, so that a model must copy them. Twins get the same ones."""
    rng = Random(f"renumbered/{case.subject.account}")
    return _with_ids(case.to_json(), rng, "ABEFGMNTTTTW", digits=rng.choice((2, 3)))


def _with_ids(text: str, rng: Random, letters: str, digits: int) -> Case:
    old = sorted(set(GENERATED_ID.findall(text)))
    numbers, letter = rng.sample(range(max(10**digits, len(old))), len(old)), rng.choice(letters)
    ids = {id_: f"{letter}{number:0{digits}}" for id_, number in zip(old, numbers, strict=True)}
    return Case.model_validate_json(GENERATED_ID.sub(lambda match: ids[match[0]], text))
