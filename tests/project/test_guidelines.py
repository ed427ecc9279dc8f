"""Which files count as a project's guidelines."""

import pytest

GUIDELINES = "- The linter reports nothing.\n- Each new flag is in the manual.\n- A request takes under 300 ms.\n"


@pytest.mark.parametrize(
    "path",
    ["AGENTS.override.md", "api/AGENTS.override.md", "CLAUDE.md", ".cursorrules", ".github/copilot-instructions.md"],
)
def test_each_instruction_file_that_a_client_loads_is_a_guideline(project, path):
    project.write(path, GUIDELINES)
    project.role(body=GUIDELINES.replace("300", "900"))
    [finding] = project.findings("checklist-drift")
    assert (finding["line"], finding["related"][0]["path"], finding["related"][0]["line"]) == (8, path, 3)
