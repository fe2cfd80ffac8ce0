"""Explanations of the ranking in terms of words that a reviewer can read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import batched, groupby, pairwise
from math import log, sqrt

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from desktop_screener.core.records import RecordText
from desktop_screener.ranking.estimators import LinearClassifier
from desktop_screener.ranking.features import RecordVectorizer
from desktop_screener.ranking.tokenizer import fold_to_utf8, join_keywords
from desktop_screener.util.folding import is_word_character

# Scoring one word takes a pass over the text, so the cost is quadratic in the length of a field.
_MAX_FIELD_LENGTH = 5000
_WORD_BATCH_SIZE = 50
_MIN_WORD_LENGTH = 3
_MIN_DOCUMENT_FREQUENCY = 2
# The log odds ratio divided by its standard error.
_MIN_Z_SCORE = 1.0
_CLAUSE_SEPARATOR = re.compile(r"[.,;:!?()\[\]]")
_ABSTRACT_BOILERPLATE = (
    "aim aims background conclusion conclusions did does method methods objective objectives purpose "
    "result results use used using"
)
_STOP_WORDS = ENGLISH_STOP_WORDS | set(_ABSTRACT_BOILERPLATE.split())

_is_word_character = cache(is_word_character)


def find_top_terms(
    vectorizer: RecordVectorizer, classifier: LinearClassifier, text: RecordText, limit: int
) -> list[str]:
    """Return up to `limit` words of `text` whose removal lowers its score, by descending effect."""
    segments_by_field = [list(_split_segments(field)) for field in _extract_fields(text)]
    words = dict.fromkeys(
        word for segments in segments_by_field for word in filter(_is_content_word, segments)
    )

    def remove_word(word: str) -> RecordText:
        title, abstract, keywords = [
            "".join(segment for segment in segments if segment != word) for segments in segments_by_field
        ]
        return RecordText(title=title, abstract=abstract, terms=(keywords,))

    # No segment is empty, so this scores the truncated text with all of its words.
    full_score = classifier.decision_function(vectorizer.transform([remove_word("")]))[0]
    contributions: dict[str, float] = {}
    for batch in batched(words, _WORD_BATCH_SIZE, strict=False):
        scores = classifier.decision_function(vectorizer.transform(map(remove_word, batch)))
        contributions.update(zip(batch, full_score - scores, strict=True))
    positive_words = [word for word in words if contributions[word] > 0]
    return sorted(positive_words, key=contributions.__getitem__, reverse=True)[:limit]


def find_discriminative_terms(
    includes: Sequence[RecordText], excludes: Sequence[RecordText], limit: int
) -> tuple[list[str], list[str]]:
    """Return up to `limit` words and bigrams that characterize `includes`, and as many for `excludes`."""
    if not includes or not excludes:
        return [], []
    include_frequencies = Counter(term for text in includes for term in _extract_terms(text))
    exclude_frequencies = Counter(term for text in excludes for term in _extract_terms(text))
    include_scores = _score_terms(include_frequencies, len(includes), exclude_frequencies, len(excludes))
    exclude_scores = _score_terms(exclude_frequencies, len(excludes), include_frequencies, len(includes))
    return _select_disjoint_terms(include_scores, limit), _select_disjoint_terms(exclude_scores, limit)


def _score_terms(
    frequencies: Counter[str], record_count: int, other_frequencies: Counter[str], other_record_count: int
) -> dict[str, float]:
    """Score the terms whose document frequency is significantly higher in one class than in the other."""
    scores = {}
    for term, frequency in frequencies.items():
        if frequency < _MIN_DOCUMENT_FREQUENCY:
            continue
        other_frequency = other_frequencies[term]
        # The 2 x 2 contingency table, with the Haldane-Anscombe correction.
        counts = (frequency, record_count - frequency, other_frequency, other_record_count - other_frequency)
        cells = [count + 0.5 for count in counts]
        log_odds_ratio = log(cells[0] * cells[3] / (cells[1] * cells[2]))
        standard_error = sqrt(sum(1 / cell for cell in cells))
        if log_odds_ratio > _MIN_Z_SCORE * standard_error:
            # A term is useful for highlighting if it is both discriminative and frequent.
            scores[term] = log_odds_ratio * (frequency / record_count - other_frequency / other_record_count)
    return scores


def _select_disjoint_terms(scores: dict[str, float], limit: int) -> list[str]:
    """Return up to `limit` terms by descending score, skipping any that repeats a word of an earlier one."""
    selected_terms: list[str] = []
    selected_words: set[str] = set()
    for term in sorted(scores, key=lambda term: (-scores[term], -len(term), term)):
        if len(selected_terms) < limit and selected_words.isdisjoint(term.split()):
            selected_terms.append(term)
            selected_words.update(term.split())
    return selected_terms


def _extract_fields(text: RecordText) -> list[str]:
    """Return the title, abstract and keywords, truncated and in lower case."""
    fields = (text.title, text.abstract, join_keywords(text.terms))
    return [field[:_MAX_FIELD_LENGTH].lower() for field in fields]


def _extract_terms(text: RecordText) -> set[str]:
    """Return the content words of `text`, and their bigrams within a clause."""
    terms: set[str] = set()
    for field in _extract_fields(text):
        for clause in _CLAUSE_SEPARATOR.split(field):
            terms.update(filter(_is_content_word, _split_segments(clause)))
            for bigram in pairwise(clause.split()):
                if all(map(_is_content_word, bigram)):
                    terms.add(" ".join(bigram))
    return terms


def _split_segments(text: str) -> Iterator[str]:
    """Yield the words of `text` and the separators between them, unchanged."""
    for _, characters in groupby(text, _is_word_character):
        yield "".join(characters)


def _is_content_word(segment: str) -> bool:
    # In a script without spaces, every character is a token and two of them can form a word.
    is_long_enough = len(segment) >= _MIN_WORD_LENGTH or len(fold_to_utf8(segment).split()) > 1
    return (
        is_long_enough
        and segment[0].isalpha()
        and segment not in _STOP_WORDS
        and all(map(_is_word_character, segment))
    )
