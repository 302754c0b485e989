"""Read a draft: text and a vocabulary in; sections, a decision and typed claims out.

    text -> layout -> sentences (names, dates, numbers) -> clauses -> reader

Nothing here sees an amount, a date or a label of the case, so nothing here can say what is true.
English and Chinese are read, and letter case plays no part in a claim.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from reward.sections import split
from reward.text import TAG_BREAK, uncover
from sarkit.prose.draft import stance
from sarkit.prose.draft.lexicon import Typologies, lexicon
from sarkit.prose.draft.mentions import Anchor, Sentence
from sarkit.prose.draft.sentences import read_sentence
from sarkit.prose.draft.tables import apply_headers
from sarkit.prose.draft.vocabulary import Vocabulary

# Left in, the raised digit of "$22,000³" would be read as a digit of the amount.
FOOTNOTE_MARK = re.compile(r"(?<=[0-9A-Za-z.,%)\]\u4e00-\u9fff])(?:[⁰¹²³⁴-⁹]{1,2}(?![⁰¹²³⁴-⁹])|<sup>\d\d?</sup>)")


@dataclass(frozen=True)
class Draft:
    text: str  # what a reader sees
    sentences: tuple[Sentence, ...]
    left_out: tuple[str, ...] = ()  # what the completion also held: reasoning, a comment, hidden HTML

    @cached_property
    def sections(self) -> frozenset[str]:
        """The names of the headings. The six questions are `who` to `how`, however they are written."""
        return frozenset(name for s in self.sentences if s.passage.title for name in s.passage.sections) - {"decision"}

    @cached_property
    def anchors(self) -> list[tuple[Sentence, Anchor]]:
        return [(sentence, anchor) for sentence in self.sentences for anchor in sentence.anchors]

    @cached_property
    def decisions(self) -> frozenset[stance.Decision]:
        """As stated: none, one or both."""
        return stance.decisions(self.sentences)

    @cached_property
    def decision(self) -> str:
        """`file`, `clear`, `both` or `unreadable`. A report without a decision line counts as a filing.

        A text that argues against its own decision has given both.
        """
        if not self.decisions and stance.has_decision_line(self.sentences):
            return "unreadable"
        stated: stance.Decision = next(iter(self.decisions), "file")
        return "both" if len(self.decisions) > 1 or stance.argues_against(stated, self.sentences) else stated

    @cached_property
    def cleared(self) -> set[Sentence]:
        """The sentences whose transactions are set aside as innocent."""
        return stance.cleared(self.sentences)

    @cached_property
    def order(self) -> dict[Sentence, int]:
        return {sentence: index for index, sentence in enumerate(self.sentences)}

    @cached_property
    def ai_disclosures(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if stance.AI_MADE.search(sentence.low)]

    @cached_property
    def review_requests(self) -> list[Sentence]:
        lines = {sentence.passage.line for sentence in self.ai_disclosures}
        return [s for s in self.sentences if stance.asks_for_review(s.low, s.passage.line in lines)]


def parse(completion: str, vocabulary: Vocabulary, typologies: Typologies = ()) -> Draft:
    (text, left_out), fixed = uncover(FOOTNOTE_MARK.sub("", completion)), lexicon(typologies)
    sentences = tuple(read_sentence(passage, vocabulary, fixed) for passage in split(text))
    if "|" in text:
        apply_headers(sentences, vocabulary.currencies)
    return Draft(text.replace(TAG_BREAK, "\n"), sentences, left_out)
