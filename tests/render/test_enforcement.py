def test_render_says_where_a_zone_is_not_enforced(project):
    out = project.render().out
    assert "On Claude Code, Cursor, Codex the write zone is not enforced for: executor, verifier." in out
    assert "On Codex the write zone is not enforced for: scout." in out
