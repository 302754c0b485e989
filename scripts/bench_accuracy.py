"""`make bench-accuracy`: the checker's false alarms and misses on narratives whose writers never saw it.

Each folder of `NARRATIVES` has synthetic cases, and texts that a language model wrote and labelled. A narrative marks
claims as `{{kind|true|wrong}}`. It is checked once with every claim true, and once for each claim made wrong.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from reward import Case, aml_reward, load_cases, verify

NARRATIVES = Path(__file__).parent.parent / "tests" / "sarkit" / "prose" / "narratives"
MARK = re.compile(r"\{\{(\w+)\|(.*?)\|(.*?)\}\}", re.S)


def texts(name: str) -> Iterator[tuple[Case, str]]:
    for folder in sorted(NARRATIVES.iterdir()):
        cases = {case.id: case for case in load_cases(folder / "cases.jsonl")}
        for spec in tomllib.loads((folder / name).read_text(encoding="utf-8")).values():
            yield cases[spec["case"]], spec["text"]


def findings(case: Case, marked: str) -> list[tuple[str, str]]:
    return [(finding.kind, finding.quote) for finding in verify(case, MARK.sub(r"\2", marked))]


def measure() -> tuple[int, Counter[str], Counter[str], list[float]]:
    """False alarms; errors planted and caught, by kind; and the score of each faithful draft."""
    alarms, planted, caught = 0, Counter(), Counter()
    for case, text in texts("narratives.toml"):
        on_the_truth = findings(case, text)
        alarms += len(on_the_truth)
        for mark in MARK.finditer(text):
            wrong = text[: mark.start()] + mark[3] + text[mark.end() :]
            planted[mark[1]] += 1
            caught[mark[1]] += bool(set(findings(case, wrong)) - set(on_the_truth))
    scores = [aml_reward(case, case.assessment, text).total for case, text in texts("drafts.toml")]
    return alarms, planted, caught, scores


if __name__ == "__main__":
    alarms, planted, caught, scores = measure()
    print(f"false alarms: {alarms} for {planted.total()} marked true claims")
    print(f"faithful drafts at 0.9 or more: {sum(score >= 0.9 for score in scores)} of {len(scores)}")
    print(f"errors caught: {caught.total()} of {planted.total()}")
    for kind in sorted(planted, key=lambda kind: caught[kind] / planted[kind]):
        print(f"  {kind:12}{caught[kind]:4} of {planted[kind]}")
