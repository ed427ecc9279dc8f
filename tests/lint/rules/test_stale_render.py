def test_a_hand_edit_is_reported_in_the_edited_file(project):
    project.render()
    project.edit(".cursor/agents/scout.md", "Look.", "Peek.")
    assert [finding["path"] for finding in project.findings("stale-render")] == [".cursor/agents/scout.md"]
