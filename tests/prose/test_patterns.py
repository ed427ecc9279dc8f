import pytest
from support.samples import corpus, needs_shared

from rolegen.prose import instructions, scope
from rolegen.prose.patterns import Bilingual, composed, spaced_regex, words
from rolegen.prose.sentences import sentences


@pytest.mark.parametrize(("text", "expected"), [("run tests", True), ("runtests", False), ("run~tests", False)])
def test_a_spaced_regex_ignores_whitespace_and_matches_a_space_with_a_tilde(text, expected):
    assert bool(spaced_regex("run ~ tests").search(text)) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("run it", "run"), ("запусти его", "запусти"), ("запусти, run", "run"), ("Run it", None), ("стоп", None)],
)
def test_a_bilingual_pattern_tries_english_and_then_russian(text, expected):
    found = Bilingual("run", "запусти").search(text)
    assert (found[0] if found else None) == expected


@pytest.mark.parametrize(("text", "expected"), [("run it", True), ("start it", False), ("запусти его", True)])
def test_only_english_text_needs_a_cue(text, expected):
    assert bool(Bilingual("run|start", "запусти", cues="run").search(text)) is expected


@pytest.mark.parametrize(("text", "expected"), [("и\u0306", "й"), ("e\u0301", "é"), ("plain", "plain")])
def test_composed_joins_a_letter_and_its_accent(text, expected):
    assert composed(text) == expected


def test_words_splits_at_any_whitespace():
    assert words("a b\n    c") == {"a", "b", "c"}


@needs_shared
@pytest.mark.parametrize("module", [instructions, scope])
def test_every_english_match_in_the_corpus_contains_a_cue(module):
    texts = [row["text"] for rows in corpus().values() for row in rows]
    shapes = {sentence.shape for text in texts for sentence in sentences(text)}
    patterns = [value for value in vars(module).values() if isinstance(value, Bilingual) and value.cues.pattern]
    assert patterns
    for pattern in patterns:
        assert [shape for shape in shapes if not pattern.cues.search(shape) and pattern.english.search(shape)] == []
