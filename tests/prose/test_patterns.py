import pytest
from support.samples import corpus, needs_shared

from rolegen.prose import orders, scope
from rolegen.prose.patterns import Bilingual
from rolegen.prose.sentences import sentences


@needs_shared
@pytest.mark.parametrize("module", [orders, scope])
def test_cues_hide_no_match(module):
    shapes = {said.shape for rows in corpus().values() for row in rows for said in sentences(row["text"])}
    patterns = [value for value in vars(module).values() if isinstance(value, Bilingual) and value.cues.pattern]
    assert patterns
    for pattern in patterns:
        assert [shape for shape in shapes if not pattern.cues.search(shape) and pattern.english.search(shape)] == []
