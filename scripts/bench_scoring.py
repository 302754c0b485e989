"""`make bench`: drafts a second on one core, and how the time grows with the draft and with the ledger."""

import time
from statistics import fmean

from reward import Case, aml_reward, write_report
from reward.language.truths import anchors, truths
from sarkit.datasets.generator import generate_cases
from sarkit.datasets.lessons import careless_lesson
from sarkit.datasets.writer import reference_draft
from sarkit.prose.ledger import ledger_of

GROUP = 8
PROSE = (
    "\nThe bank noticed the activity during its regular monitoring and then looked at the customer's file."
    " Staff found no document that explains it, and the customer has not been told of this report."
    " Nothing in the records shows who else may have been involved, or where the money first came from."
    "\nThe account remains open while the bank considers what else it should do about the relationship."
    " Copies of the statements and of the opening papers are kept, and will be supplied to the authorities on request."
    " No earlier report on this customer was found when the bank's own records were searched."
    "\nThe people who handled the account did not recall anything else that would help an investigator."
    " A further look at the account is planned, and anything new will be sent in a later report."
    " This narrative rests on the bank's records alone, and on no outside source of any kind whatever."
)
REPEATED = {
    "a report": None,
    "one true sentence": "$9,500 was deposited on Mar 2 [T001]. ",
    "a heading": "## Who\n",
    "an open anchor": "[T0001",
    "digits": "1",
    "amounts": "$1,234, ",
    "dates": "March 2, 3, ",
    "an open comment": "<b <!- ",
    "Chinese": "6月1日存入4.85万元，",
}


def seconds(work: list[tuple[Case, str]], repeats: int = 3, rubric: str = "strict") -> float:
    """The best of a few runs, each with no case indexed yet."""
    times = []
    for _ in range(repeats):
        for cached in (ledger_of, truths, anchors):
            cached.cache_clear()
        start = time.process_time()
        for case, text in work:
            aml_reward(case, case.assessment, text, rubric)
        times.append(time.process_time() - start)
    return min(times)


def throughput() -> None:
    """Groups of eight drafts a case, as in training."""
    cases = generate_cases(60, rows=6)
    typical = [(c, (reference_draft(c, seed=seed) + PROSE)[:1000]) for c in cases for seed in range(GROUP)]
    long = [c for c in generate_cases(600, rows=20) if len(c.assessment.evidence) >= 6][:30]
    dense = [(c, reference_draft(c, seed=seed)) for c in long for seed in range(GROUP)]
    sets = {
        "reference drafts and prose, half of them notes": typical,
        "the filings among them": [(c, text) for c, text in typical if c.assessment.suspicious],
        "figures only, six transactions or more": dense,
        "the first set, one draft a case": typical[::GROUP],
    }
    for name, work in sets.items():
        size, rate = fmean(len(text) for _, text in work), len(work) / seconds(work)
        print(f"{name:48}{size:6.0f} characters {rate:6.0f} drafts/s")


def both_rubrics() -> None:
    """The same reports under each. No two cases share an account, so nothing is remembered from one to the next."""
    cases = [case for n, case in enumerate(generate_cases(240, rows=6)) if n % 2]
    sets = {
        "true reports, one a case": [(case, write_report(case)) for case in cases],
        "careless reports, eight a case": [(c, careless_lesson(c, seed)) for c in cases[:60] for seed in range(GROUP)],
    }
    print(f"\n{'drafts a second':32}{'strict':>8}{'exact':>8}")
    for name, work in sets.items():
        strict, exact = (len(work) / seconds(work, rubric=rubric) for rubric in ("strict", "exact"))
        print(f"{name:32}{strict:8.0f}{exact:8.0f}{exact / strict:6.1f} times")


def growth(rubric: str) -> None:
    case = next(c for c in generate_cases(4) if c.assessment.suspicious)
    sizes = (10_000, 30_000, 100_000)
    print(f"\n{rubric + ': ms per 1,000 of':28}", *(f"{size:8,}" for size in sizes))
    for name, unit in REPEATED.items():
        unit = unit or write_report(case) + "\n"
        times = [seconds([(case, (unit * size)[:size])], 2, rubric) / size * 1e6 for size in sizes]
        print(f"{name:28}", *(f"{value:8.2f}" for value in times))
    sizes = (50, 500, 5000)
    print(f"\n{'ms per 100 transactions':28}", *(f"{size:8,}" for size in sizes))
    cases = [next(c for c in generate_cases(2, rows=size) if c.assessment.suspicious) for size in sizes]
    drafts = {
        "a true report": write_report,
        "the same with a wrong total": lambda c: write_report(c) + " The total is $7.",
        "the same with a false amount": lambda c: write_report(c) + " The customer also paid $123,457.19.",
    }
    for name, write in drafts.items():
        print(f"{name:28}", *(f"{seconds([(c, write(c))], 3, rubric) / len(c.transactions) * 1e5:8.2f}" for c in cases))


if __name__ == "__main__":
    throughput()
    both_rubrics()
    growth("strict")
    growth("exact")
