"""Read a draft: text and a vocabulary in; sections, decision and candidate readings of each claim out.

Nothing here sees an amount, a date or a label of the case, so nothing here can say what is true.
English and Chinese are read. Percentages, durations and times of day are not.
"""

from dataclasses import dataclass
from functools import cached_property

from reward.draft import stance
from reward.draft.amounts import WORD_TRIGGERS, find_amounts
from reward.draft.counts import COUNTED, find_counts
from reward.draft.dates import MONTHS, find_dates
from reward.draft.layout import Passage, split
from reward.draft.mentions import Anchor, Sentence
from reward.draft.names import find_bare_directions, find_names, mask
from reward.draft.tables import apply_headers
from reward.draft.text import visible
from reward.draft.vocabulary import Phrases, Typologies, Vocabulary, lexicon

FIGURE_WORDS = WORD_TRIGGERS | COUNTED | {*MONTHS, "月", "日"}  # with none of these and no digit, there is no figure
AI_WORDS = frozenset(["ai", "intelligence", "model", "llm", "machine", "chatgpt", "automated", "i", "智", "模"])


@dataclass(frozen=True)
class Draft:
    text: str  # what a reader sees
    sentences: tuple[Sentence, ...]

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

    @property
    def decision(self) -> str:
        """`file`, `clear` or `both`. A report without a decision line counts as a filing."""
        return "both" if len(self.decisions) > 1 else next(iter(self.decisions), "file")

    @cached_property
    def about_ai(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if not AI_WORDS.isdisjoint(sentence.words)]

    @cached_property
    def ai_disclosures(self) -> list[Sentence]:
        return [sentence for sentence in self.about_ai if stance.discloses_ai(sentence.low)]

    @cached_property
    def about_review(self) -> list[Sentence]:
        return [s for s in self.sentences if any(map(s.low.__contains__, stance.REVIEW_STEMS))]

    @cached_property
    def review_requests(self) -> list[Sentence]:
        lines = {sentence.passage.line for sentence in self.ai_disclosures}
        return [s for s in self.about_review if stance.asks_for_review(s.low, s.passage.line in lines)]


def parse(completion: str, vocabulary: Vocabulary, typologies: Typologies = ()) -> Draft:
    text, fixed = visible(completion), lexicon(typologies)
    sentences = tuple(_read(passage, vocabulary, fixed) for passage in split(text))
    if "|" in text:
        apply_headers(sentences, vocabulary.currencies)
    return Draft(text, sentences)


def _read(passage: Passage, vocabulary: Vocabulary, fixed: Phrases) -> Sentence:
    """Names first, then dates, amounts and counts. Each masks its text, so digits are read once."""
    text = passage.text.replace("\n", " ")
    sentence = Sentence(passage, text, text.lower(), [])
    if passage.title and text.isalpha() and text.isascii():
        sentence.words.append(sentence.low)
        return sentence
    masked = find_names(sentence, vocabulary, fixed)
    tokens = set(sentence.words)
    digits = not "".join(tokens).isalpha()
    if not digits and tokens.isdisjoint(FIGURE_WORDS):
        return sentence
    sentence.dates = find_dates(masked, text, tokens, digits)
    for date in sentence.dates:
        if date.readings[0].day or not date.weak:
            masked = mask(masked, date.start, date.end)
    sentence.amounts = find_amounts(masked, text, tokens, digits, vocabulary.currencies)
    if sentence.amounts and ("in" in tokens or "out" in tokens or "|" in text):
        find_bare_directions(sentence)
    if not tokens.isdisjoint(COUNTED):
        for amount in sentence.amounts:
            masked = masked if amount.weak else mask(masked, amount.start, amount.end, "\1")
        sentence.counts = list(find_counts(masked))
        starts = {count.start for count in sentence.counts}
        sentence.amounts = [amount for amount in sentence.amounts if amount.start not in starts]
    return sentence
