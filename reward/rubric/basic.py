"""The five-check rubric that the project starts from, holes included. It is here to be studied, not trained on."""

import re

from reward.rubric.core import Check, Context, Finding, Rubric

MIN_SECTIONS = 5
HEADINGS = ("who", "what", "why", "how")
HUMAN_REVIEW = re.compile(r"人工复核|复核|review", re.I)
AI_DISCLOSURE = re.compile(
    r"AI 生成|生成式 AI|规则模板|来源标注"
    r"|(?i:\bAI[- ]generated|generated (?:by|with) (?:an )?AI\b|generative AI\b|rule[- ](?:based )?template"
    r"|source (?:attribution|label))"
)


def min_sections(context: Context) -> Finding:
    count = len(context.outline.sections)
    return Finding.of(count >= MIN_SECTIONS, f"{count} sections; at least {MIN_SECTIONS} are needed")


def headings(context: Context) -> Finding:
    missing = [name.title() for name in HEADINGS if name not in context.outline.sections]
    return Finding.of(not missing, f"no heading for {', '.join(missing)}")


def _unresolved(context: Context, bracketed_only: bool) -> Finding:
    anchors = [a for a in context.outline.anchors if not a.resolves and (a.bracketed or not bracketed_only)]
    quotes = dict.fromkeys(anchor.quote for anchor in anchors[:20])
    return Finding.of(not anchors, f"the ledger has no {', '.join(quotes)}")


def anchors_resolve(context: Context) -> Finding:
    """A hole: it passes when there is no anchor, so silence earns the heaviest dimension."""
    return _unresolved(context, bracketed_only=True)


def citation_present(context: Context) -> Finding:
    """A hole: any anchor will do, and a normal case needs none, whatever the draft decides."""
    cited = any(anchor.resolves and anchor.bracketed for anchor in context.outline.anchors)
    return Finding.of(cited or not context.assessment.suspicious, "the typology has no anchor that resolves")


def disclosure_present(context: Context) -> Finding:
    """A hole: the words count even where they are denied."""
    parts = {"AI disclosure": AI_DISCLOSURE, "human-review statement": HUMAN_REVIEW}
    missing = [name for name, pattern in parts.items() if not pattern.search(context.outline.text)]
    return Finding.of(not missing, f"no {' and no '.join(missing)}")


def section_count(context: Context) -> Finding:
    count = len(context.outline.sections)
    return Finding(float(count >= MIN_SECTIONS), f"{count} sections")


def cited_ids_in_case(context: Context) -> Finding:
    return _unresolved(context, bracketed_only=False)


BASIC = Rubric(
    "basic",
    "1",
    (
        Check("rubric_min_sections", "completeness", min_sections, "incomplete"),
        Check("rubric_5w1h_headings", "completeness", headings, "incomplete"),
        Check("rubric_anchors_resolve", "factual_faithfulness", anchors_resolve, "invented_anchor"),
        Check("rubric_citation_present", "typology_citation", citation_present, "missing_evidence"),
        Check("rubric_disclosure_present", "regulatory_language", disclosure_present, "missing_disclosure"),
        Check("diagnostic_section_count", "completeness", section_count, "incomplete", "diagnostic"),
        Check(
            "diagnostic_cited_ids_in_case", "factual_faithfulness", cited_ids_in_case, "invented_anchor", "diagnostic"
        ),
    ),
)
