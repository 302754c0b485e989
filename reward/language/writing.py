"""A case's true report: which statements it needs, and how they are laid out."""

from collections.abc import Iterable, Iterator, Sequence

from reward.case import Assessment, Case, Transaction, typology_key
from reward.figures import largest_first
from reward.language import table
from reward.language.forms import HEADINGS, Form, Statement
from reward.language.truths import Grammar, Truths, truths
from reward.language.values import Language


def facts_of(case: Case, assessment: Assessment, grammar: Grammar) -> Truths:
    """What is true of the evidence or, on a normal case, of its largest row."""
    rows = case.evidence(assessment) if assessment.suspicious else largest_first(case)[:1]
    return truths(case, frozenset(t.id for t in rows), grammar, assessment.accepted)


def involved(case: Case, rows: Iterable[Transaction]) -> list[tuple[str, str]]:
    """The name and account of the main subject, and of the holders of the accounts that these rows touch."""
    touched = {side for t in rows for side in (t.sender, t.receiver, t.sender_account, t.receiver_account)}
    return [*dict.fromkeys((s.name, s.account) for s in case.subjects if s is case.subject or s.account in touched)]


def grounds(facts: Truths, assessment: Assessment) -> Iterator[Form]:
    """A report needs one of these: its typology's own red flag where that holds, or a figure before a quotation."""
    forms = [form for form in facts.forms if form.serves == ("reason" if assessment.suspicious else "clearing")]
    if assessment.suspicious:
        best = [form for form in forms if form.tells & assessment.accepted]
    else:
        best = [form for form in forms if form is not table.quotation]
    return filter(facts.of, best if any(map(facts.of, best)) else forms)


def statements(case: Case, assessment: Assessment, grammar: Grammar) -> list[Statement]:
    """The true report, in order. Its rows come before the figures that speak of them."""
    facts = facts_of(case, assessment, grammar)
    subjects, why = involved(case, facts.rows), [facts.of(form)[0] for form in grounds(facts, assessment)][:1]
    who = {s.slots["of"]: s for s in facts.of(table.subject) if s.slots["of"] in subjects}.values()
    if assessment.typology is None:
        return [*facts.of(table.clear), *who, *facts.of(table.row), *why, *facts.of(table.disclosed)]
    named = next(s for s in facts.of(table.typology) if s.slots["of"] == typology_key(assessment.typology))
    why += [statement for statement in facts.of(table.unlike_profile)[:1] if statement not in why]
    figures = [statement for form in (table.row, *table.FIGURES) for statement in facts.of(form)]
    return [*facts.of(table.file), named, *who, *figures, *why, *facts.of(table.disclosed)]


def laid_out(report: Sequence[Statement], language: Language = "en") -> str:
    """A line for each heading, row and the disclosure."""
    text, section, space = "", "", " " * (language == "en")
    for statement in report:
        form, gap = statement.form, "\n" if statement.form.serves in ("row", "disclosure") else space
        if form.section not in ("", section):
            section = form.section
            text += f"\n{HEADINGS[section].en}:" if language == "en" else f"\n{HEADINGS[section].zh}："
        text += gap + statement.text(language)
    return text.strip()
