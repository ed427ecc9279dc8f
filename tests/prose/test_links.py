import pytest

from rolegen.core.workspace import Workspace
from rolegen.prose.commonmark import has_relative_links, rebase


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path, {tmp_path / "docs/style.md": "", tmp_path / "docs/my notes.md": ""})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[style](docs/style.md)", "[style](../docs/style.md)"),
        ("[style](./docs/style.md#names)", "[style](../docs/style.md#names)"),
        ("[`style`](docs/style.md)", "[`style`](../docs/style.md)"),
        ("[style]: docs/style.md", "[style]: ../docs/style.md"),
        ("[docs](docs/)", "[docs](../docs/)"),
        ("[notes](docs/my%20notes.md)", "[notes](../docs/my%20notes.md)"),
    ],
)
def test_a_link_to_an_existing_file_is_updated(workspace, text, expected):
    assert has_relative_links(text, workspace, "")
    assert rebase(text, workspace, old="", new="prompts") == expected


@pytest.mark.parametrize(
    "text",
    [
        "[missing](docs/missing.md)",
        "[web](https://example.com/docs/style.md)",
        "[absolute](/docs/style.md)",
        "[anchor](#names)",
        "Read docs/style.md.",
        "`[style](docs/style.md)`",
        "```\n[style](docs/style.md)\n```",
    ],
)
def test_other_text_is_not_changed(workspace, text):
    assert not has_relative_links(text, workspace, "")
    assert rebase(text, workspace, old="", new="prompts") == text
