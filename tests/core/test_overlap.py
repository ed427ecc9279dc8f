import pytest

from rolegen.core.overlap import overlap


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("d/review-*.md", "d/*-second.md", True),
        ("**/v.md", "a/b/*.md", True),
        ("d", "d/*.md", True),
        ("d/review-*.md", "d/second-*.md", False),
        ("d/*.md", "d/x/*.md", False),
        ("**/v.md", "a/xv.md", False),
    ],
)
def test_globs_overlap_if_some_path_matches_both(first, second, expected):
    assert overlap(first, second) is expected
