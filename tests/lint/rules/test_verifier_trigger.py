import pytest


@pytest.mark.parametrize(
    ("description", "count"),
    [
        ("Use when the user asks for a review of their changes.", 1),
        ("Вызывать, когда пользователь просит ревью.", 1),
        ("Use for a review once the work is finished.", 0),
    ],
)
def test_a_verifier_that_is_called_only_on_request_is_reported(project, description, count):
    project.role("verifier", description=description)
    assert len(project.findings("verifier-trigger")) == count
