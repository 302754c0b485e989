"""`score` and `verify`."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from reward.case import Case
from reward.rubric import aml_reward, load_rubric
from sarkit.cli.output import CONTROL, Cases, Drafts, Format, FormatOption, RubricOption, keep_inputs, note, table
from sarkit.files import DraftRecord, load_pairs, to_json
from sarkit.prose.ledger.outcomes import Claim
from sarkit.prose.marking import mark_of
from sarkit.prose.page import BanksWording, write_tieout
from sarkit.prose.verify import NOT_CHECKED, Checked, check_claims, left_out_of

Pairs = Sequence[tuple[Case, DraftRecord]]
Results = list[tuple[Case, DraftRecord, Checked]]
MARKS = ("confirmed", "contradicted", "unsupported", "doubtful")


def pairs_to_score(cases: Path, drafts: Path) -> Pairs:
    pairs = load_pairs(cases, drafts)
    for _, draft in pairs:
        for remark in left_out_of(draft.text):
            note(f"{draft.id}: {remark}.")
    return pairs


def score(cases: Cases, drafts: Drafts, rubric: RubricOption = "strict", form: FormatOption = "table") -> None:
    """Score drafts against their labelled cases."""
    chosen = load_rubric(rubric)
    results = [(d, aml_reward(c, c.assessment, d.text, chosen)) for c, d in pairs_to_score(cases, drafts)]
    if form == "jsonl":
        for draft, result in results:
            record = {
                "id": draft.id,
                "case_id": draft.case_id,
                "rubric": result.rubric,
                "rubric_version": result.rubric_version,
                "reward": result.total,
                "dimensions": result.dimensions,
                "checks": result.checks,
            }
            print(to_json(record))
        return
    table(
        ["draft", "reward", *(name.replace("_", " ") for name in chosen.weights)],
        ([d.id, r.total, *r.dimensions.values()] for d, r in results),
    )
    if failures := [(draft.id, check.check_id, check.detail) for draft, result in results for check in result.failures]:
        table(["draft", "failed check", "why"], failures)
    mean = fmean(result.total for _, result in results)
    print(f"Mean reward {mean:.3f} under {chosen.name}, version {chosen.version}. {NOT_CHECKED}")


def verify(
    cases: Cases,
    drafts: Drafts,
    rubric: RubricOption = "strict",
    form: FormatOption = "table",
    report: Annotated[Path | None, typer.Option(help="Write the tie-out here: a printable HTML page a case.")] = None,
) -> None:
    """Check the facts of any narrative against its ledger. Needs no label. Exits 1 on findings."""
    keep_inputs([report], [cases, drafts, rubric])
    if list_findings(load_pairs(cases, drafts), rubric, form, report):
        raise typer.Exit(1)


def list_findings(pairs: Pairs, rubric: str, form: Format = "table", report: Path | None = None) -> int:
    """Print what is contradicted, then what a person must check, then the counts. Return the number of findings."""
    chosen = load_rubric(rubric)
    results = [(case, draft, check_claims(case, draft.text, chosen)) for case, draft in pairs]
    if report:
        write_tieout(report, results)
        note(f"Wrote {report}")
    if form == "jsonl":
        for _, draft, checked in results:
            print(to_json({"id": draft.id, "case_id": draft.case_id} | _record(checked)))
    else:
        _tables(results)
    remarks = []
    for _, draft, checked in results:
        remarks += [f"{draft.id}: {remark}." for remark in checked.notes]
        if not checked.claims:
            remarks.append(f"{draft.id}: no claim was read, so nothing was checked.")
    findings = sum(len(checked.findings) for _, _, checked in results)
    counts = _counts([claim for _, _, checked in results for claim in checked.claims])
    claims = ", ".join(f"{count} {mark}" for mark, count in counts.items())
    remarks.append(f"Findings: {findings}. Drafts checked: {len(results)}. Claims: {claims}. {NOT_CHECKED}")
    for remark in remarks:
        print(CONTROL.sub(" ", remark), file=sys.stderr if form == "jsonl" else sys.stdout)
    return findings


def _tables(results: Results) -> None:
    """Rows go by the bank's ids. An error that is repeated has one row, with all its lines."""
    errors, by_hand = [], []
    for case, draft, checked in results:
        wording, same = BanksWording(case, {}), defaultdict(list)
        for claim in checked.claims:
            if mark_of(claim) == "contradicted":
                same[claim.identity].append(claim)
            elif claim.status != "confirmed":
                why = wording.explain(claim) + ("" if claim.certain else f". Read as {wording.read_as(claim)}")
                by_hand.append((draft.id, claim.line, claim.kind, claim.quote, why))
        errors += [(draft.id, "1", f.kind, f.quote, f.detail) for f in checked.findings if f.kind == "length"]
        for claims in same.values():
            lines = ", ".join(dict.fromkeys(str(claim.line) for claim in claims))
            errors.append((draft.id, lines, claims[0].kind, claims[0].quote, wording.explain(claims[0])))
    if errors:
        table(["draft", "line", "kind", "the draft says", "the ledger says"], errors)
    if by_hand:
        table(["draft", "line", "kind", "check by hand", "why"], by_hand)
    if len(results) > 1:
        table(["draft", *MARKS], ([draft.id, *_counts(checked.claims).values()] for _, draft, checked in results))


def _counts(claims: list[Claim]) -> dict[str, int]:
    return {mark: sum(mark_of(claim) == mark for claim in claims) for mark in MARKS}


def _record(checked: Checked) -> dict[str, object]:
    claims = [
        {"status": c.status, "kind": c.kind, "quote": c.quote, "line": c.line, "detail": c.explanation, "rows": c.about}
        | {"certain": c.certain, "read_as": c.read_as}
        for c in checked.claims
    ]
    findings = [
        {"kind": f.kind, "quote": f.quote, "detail": f.detail, "certain": f.certain, "read_as": f.read_as}
        for f in checked.findings
    ]
    return {"findings": findings, "claims": claims, "notes": checked.notes}
