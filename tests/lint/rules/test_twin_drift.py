import pytest
from support.drift import POINTS, bullets


def test_client_specific_sentences_may_differ_but_a_missing_point_is_reported(project):
    project.role(body=bullets(POINTS) + "\nSearch with the Grep tool.")
    project.role(body=bullets(POINTS, "* ") + "\nDo not edit files.", header="readonly: true", client="cursor")
    assert project.findings("twin-drift") == []
    project.role(body=bullets(POINTS[1:]), header="readonly: true", client="cursor")
    assert "is not told this in Cursor" in project.findings("twin-drift")[0]["message"]


@pytest.mark.parametrize(
    ("first", "second", "is_warning"),
    [
        ("Reject a change of over 400 lines.", "Reject a change of over 900 lines.", True),
        ("Never push to the main branch.", "Push to the main branch.", True),
        ("No private data in logs.", "Look for private data in log calls.", False),
        ("Never write code before the test.", "Write the test before code.", False),
        ("Reject a change of over 400 lines.", "Reject a function of over 50 lines.", False),
    ],
)
def test_twins_differ_in_a_fact_only_if_their_other_words_agree(project, first, second, is_warning):
    project.role(body=first)
    project.role(body=second, header="readonly: true", client="cursor")
    assert any(found["severity"] == "warning" for found in project.findings("twin-drift")) is is_warning
