from rolegen.core.overlap import overlap


def test_overlap():
    assert overlap("d/review-*.md", "d/*-second.md") and overlap("**/v.md", "a/b/*.md") and overlap("d", "d/*.md")
    assert not overlap("d/review-*.md", "d/second-*.md") and not overlap("d/*.md", "d/x/*.md")
    assert not overlap("**/v.md", "a/xv.md")
