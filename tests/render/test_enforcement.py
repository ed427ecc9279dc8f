def test_render_says_where_a_zone_is_advice(project):
    out = project.render().out
    assert "On Claude Code, Cursor, Codex the zone is only advice for: executor, verifier." in out
    assert "On Codex the zone is only advice for: scout." in out
