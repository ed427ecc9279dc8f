"""Adding the guard's hooks to a client's settings, and removing them."""

import json

import pytest
from support.guarding import SPEC
from support.hooks import FILES
from support.samples import GATE, needs_posix

pytestmark = needs_posix


@pytest.mark.parametrize(
    "settings",
    [
        '{"model": "x"}',
        '{\r\n\t"hooks": {\r\n\t\t"Stop": [ ],\r\n\t\t"PreToolUse": [{"matcher": "Bash", "hooks": []}]'
        '\r\n\t},\r\n\t"é": 1.50\r\n}',
    ],
)
def test_adding_and_then_removing_the_hooks_restores_the_settings_byte_for_byte(project, settings):
    project.write(FILES["claude"], settings.encode())
    project.render()
    before = project.snapshot()
    project.render(GATE + "enforce: true\n")
    assert json.loads(project.read(FILES["claude"])).keys() >= json.loads(settings).keys()
    project.ok("render", "--check")
    project.render()
    assert project.snapshot() == before


def test_damaged_settings_are_never_overwritten(project):
    project.write(FILES["claude"], '{"a": 1,}')
    project.write("rolegen.yaml", SPEC)
    assert "settings.json:1:" in project.run("render", "--force").err and len(project.snapshot()) == 2
