"""`score` and `verify`."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean

import typer

from reward import rubric as scoring
from reward.case import Case
from reward.cli.output import Cases, Drafts, Format, FormatOption, RubricOption, note, table
from reward.files import DraftRecord, load_pairs, to_json


def score(cases: Cases, drafts: Drafts, rubric: RubricOption = "strict", form: FormatOption = Format.table) -> None:
    """Score drafts against their labelled cases."""
    chosen = scoring.load_rubric(rubric)
    results = [(d, scoring.aml_reward(c, c.assessment, d.text, chosen)) for c, d in load_pairs(cases, drafts)]
    if form is Format.jsonl:
        for draft, result in results:
            record = {
                "id": draft.id,
                "case_id": draft.case_id,
                "rubric": result.rubric,
                "rubric_version": result.rubric_version,
                "reward": result.total,
                "dimensions": result.dimensions,
                "checks": [asdict(check) for check in result.checks],
            }
            print(to_json(record))
        return
    table(
        ["draft", "reward", *(name.replace("_", " ") for name in chosen.weights)],
        ([d.id, r.total, *r.dimensions.values()] for d, r in results),
    )
    if failures := [(draft.id, check.check_id, check.detail) for draft, result in results for check in result.failures]:
        table(["draft", "failed check", "why"], failures)
    print(
        f"Mean reward {fmean(r.total for _, r in results):.3f} under {chosen.name}, version {chosen.version}. "
        f"{scoring.NOT_CHECKED}"
    )


def verify(cases: Cases, drafts: Drafts, rubric: RubricOption = "strict", form: FormatOption = Format.table) -> None:
    """Check the facts of any narrative against its ledger. Needs no label. Exits 1 on findings."""
    if list_findings(load_pairs(cases, drafts), rubric, form):
        raise typer.Exit(1)


def list_findings(pairs: Sequence[tuple[Case, DraftRecord]], rubric: str, form: Format) -> int:
    chosen = scoring.load_rubric(rubric)
    found = [(draft, scoring.verify(case, draft.text, chosen)) for case, draft in pairs]
    rows = [(draft.id, f.kind, f.quote, f.detail) for draft, findings in found for f in findings]
    if form is Format.jsonl:
        for draft, findings in found:
            print(to_json({"id": draft.id, "case_id": draft.case_id, "findings": [asdict(f) for f in findings]}))
    elif rows:
        table(["draft", "kind", "the draft says", "the ledger says"], rows)
    (note if form is Format.jsonl else print)(
        f"Findings: {len(rows)}. Drafts checked: {len(found)}. {scoring.NOT_CHECKED}"
    )
    return len(rows)
