"""A report held against its label: what is false, what is missing, and what is one too many."""

from collections import Counter

from reward.case import Assessment, Case
from reward.language import writing
from reward.language.reading import Report
from reward.language.truths import Grammar, anchor
from reward.language.values import fold

LONGEST_SENTENCE = 200  # characters beyond its correction. Each so many count again, or lies could share a full stop


class Marks:
    """A statement that was tried and is not true stands in `false`, and not in `missing` too."""

    def __init__(self, case: Case, assessment: Assessment, report: Report, grammar: Grammar) -> None:
        self.case, self.assessment, self.report = case, assessment, report
        self.facts = writing.facts_of(case, assessment, grammar)
        self.false: dict[str, list[str]] = {}  # by what the sentence serves
        self._doubted: set[str] = set()  # rows
        self._find_false()
        self.missing: dict[str, list[str]] = {}  # by heading
        self.recall, self.innocent = self._find_rows()
        self._find_missing()
        said = Counter(key for found in report.said.values() for statement in found for key in statement.keys)
        self.repeats = [key[0] for key, count in said.items() for _ in range(count - 1)]

    def _said(self, purpose: str) -> set[object]:
        return {statement.slots.get("of") for statement in self.report.said.get(purpose, ())}

    def _find_false(self) -> None:
        for fault in self.report.faults:
            kind, lead = fault.form.serves if fault.status == "false" else "unknown", anchor(fold(fault.text))
            if lead in self.report.anchors:
                self._doubted.add(self.report.anchors[lead].id)
            elif kind == "row":
                kind = "anchor"
            times = 1 + max(0, len(fault.text) - len(fault.detail)) // LONGEST_SENTENCE
            self.false.setdefault(kind, []).extend([f'"{fault.text[:120]}": {fault.detail}'] * times)
        if wrong := self.assessment.suspicious and sorted(map(str, self._said("typology") - self.assessment.accepted)):
            self.false.setdefault("typology", []).extend(f"the case is not {name}" for name in wrong)

    def _find_rows(self) -> tuple[float, list[str]]:
        """A note needs one row at least half as large as the largest, or it could clear a customer on a petty one."""
        listed, true = self.report.listed, self._said("row") - self._doubted
        if self.assessment.suspicious:
            wanted = [t.id for t in self.facts.rows]
            self.missing["how"] = [f"[{id_}]" for id_ in wanted if id_ not in listed]
            return len(true.intersection(wanted)) / len(wanted), sorted(listed.difference(wanted))
        most = self.facts.rows.all[0]
        large = {t.id for t in self.case.transactions if t.amount * 2 >= most.amount}
        self.missing["how"] = [] if large & listed else [f"a large row, such as [{most.id}]"]
        return float(bool(large & true)), []

    def _find_missing(self) -> None:
        said, suspicious = self.report.said, self.assessment.suspicious
        subjects, named = writing.involved(self.case, self.facts.rows if suspicious else ()), self._said("subject")
        absent = {"who": [", account ".join(subject) for subject in subjects if subject not in named], "why": []}
        given = {statement.form for statement in said.get("reason" if suspicious else "clearing", ())}
        if given.isdisjoint(writing.grounds(self.facts, self.assessment)):
            first = next(writing.grounds(self.facts, self.assessment), None)
            absent["why"] = [f"a reason, such as {self.facts.of(first)[0].text()}"] if first else []
        if suspicious:
            for heading, purpose in ("typology", "typology"), ("what", "total"), ("when", "period"), ("where", "place"):
                absent[heading] = [] if purpose in said else [f"the {purpose}"]
        tried = Counter(fault.form.section or fault.form.serves for fault in self.report.faults)
        self.missing |= {heading: items[tried[heading] :] for heading, items in absent.items()}
