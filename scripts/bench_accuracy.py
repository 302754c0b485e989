"""`make bench-accuracy`: the checker's false alarms, misses and wrong ticks.

Each folder of `NARRATIVES` has synthetic cases, and texts that a language model wrote and labelled without seeing the
code. A narrative marks claims as `{{kind|true|wrong}}`. It is checked once with every claim true, and once for each
claim made wrong. The checker was fitted to the `FITTED` folders, so only the `UNSEEN` ones measure it.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from reward import Case, aml_reward, check_claims, load_cases
from sarkit.prose.verify import Checked

NARRATIVES = Path(__file__).parent.parent / "tests" / "sarkit" / "prose" / "narratives"
FITTED, UNSEEN = ("writer1", "writer2", "writer3", "writer4"), ("writer5", "writer6")
MARK = re.compile(r"\{\{(\w+)\|(.*?)\|(.*?)\}\}", re.S)
UNMARKED = ("direction", "channel")  # a true one has no tick of its own


def texts(writers: Sequence[str], name: str) -> Iterator[tuple[Case, str]]:
    for path in (NARRATIVES / writer / name for writer in writers):
        cases = {case.id: case for case in load_cases(path.with_name("cases.jsonl"))}
        for spec in tomllib.loads(path.read_text(encoding="utf-8")).values():
            yield cases[spec["case"]], spec["text"]


def outcome(mark: re.Match[str], on_the_truth: Checked, checked: Checked) -> str:
    """What became of a planted error: `certain`, `doubtful`, `ticked`, or `unticked` with no finding."""
    kind, right, wrong = (part.lower() for part in mark.groups())
    before = {claim.sentence.low for claim in on_the_truth.claims}
    changed = [claim for claim in checked.claims if claim.sentence.low not in before]
    quotes = [(claim, claim.quote.lower()) for claim in changed]
    own = [claim for claim, quote in quotes if wrong in quote or (quote in wrong and quote not in right)]
    if (judged := changed if kind in UNMARKED else own) and all(claim.status == "confirmed" for claim in judged):
        return "ticked"
    known = {(finding.kind, finding.quote) for finding in on_the_truth.findings}
    new = [finding for finding in checked.findings if (finding.kind, finding.quote) not in known]
    return "certain" if any(finding.certain for finding in new) else "doubtful" if new else "unticked"


def measure(writers: Sequence[str]) -> tuple[Counter[str], dict[str, Counter[str]]]:
    """How the claims of the true narratives ended, and for each kind of planted error, how those did."""
    truths, errors = Counter[str](), dict[str, Counter[str]]()
    for case, text in texts(writers, "narratives.toml"):
        on_the_truth = check_claims(case, MARK.sub(r"\2", text))
        truths.update("certain" if finding.certain else "doubtful" for finding in on_the_truth.findings)
        truths.update(claim.status for claim in on_the_truth.claims)
        for mark in MARK.finditer(text):
            checked = check_claims(case, MARK.sub(r"\2", text[: mark.start()] + mark[3] + text[mark.end() :]))
            errors.setdefault(mark[1], Counter())[outcome(mark, on_the_truth, checked)] += 1
    return truths, errors


def scores(writers: Sequence[str]) -> list[float]:
    """What `strict` gives each faithful draft."""
    return [aml_reward(case, case.assessment, text).total for case, text in texts(writers, "drafts.toml")]


def show(writers: Sequence[str]) -> None:
    truths, errors = measure(writers)
    every, faithful = sum(errors.values(), Counter()), scores(writers)
    print(f"\n{', '.join(writers)}: {every.total()} marked claims")
    print(f"false alarms: {truths['certain']} certain, {truths['doubtful']} doubtful")
    print(f"claims of the true narratives: {truths['confirmed']} ticked, {truths['unsupported']} left to a person")
    print(f"faithful drafts at 0.9 or more: {sum(score >= 0.9 for score in faithful)} of {len(faithful)}")
    endings = ("certain", "doubtful", "unticked", "ticked")
    print(f"{'planted errors':16}", *(f"{ending:>9}" for ending in endings))
    for kind, counts in [*sorted(errors.items()), ("all", every)]:
        print(f"{kind:16}", *(f"{counts[ending]:9}" for ending in endings))


if __name__ == "__main__":
    show(FITTED)
    show(UNSEEN)
