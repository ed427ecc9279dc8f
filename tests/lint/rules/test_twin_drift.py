from support.drift import POINTS, bullets


def test_client_specific_sentences_may_differ_but_a_missing_point_is_reported(project):
    project.role(body=bullets(POINTS) + "\nSearch with the Grep tool.")
    project.role(body=bullets(POINTS, "* ") + "\nDo not edit files.", header="readonly: true", client="cursor")
    assert project.findings("twin-drift") == []
    project.role(body=bullets(POINTS[1:]), header="readonly: true", client="cursor")
    assert "is not told this in Cursor" in project.findings("twin-drift")[0]["message"]
