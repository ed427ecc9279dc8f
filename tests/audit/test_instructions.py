"""The audit follows a setting that changes which guideline files a client loads."""

import pytest
from support.samples import GATE


@pytest.mark.parametrize(
    ("names", "file", "advice"),
    [
        ('["AGENTS.md"]', "AGENTS.md", None),
        ('"AGENTS.md"', "AGENTS.md", None),
        ('"AGENTS.md"', "GEMINI.md", None),
    ],
)
def test_gemini_reads_the_files_that_its_settings_name(project, names, file, advice):
    project.write(".gemini/settings.json", f'{{"context": {{"fileName": {names}}}}}')
    project.render(f"{GATE}targets: [gemini]\ndelegation: [{file}]\n")
    out = project.run("audit", "--format", "json").out
    assert "`verifier`" in project.read(file)
    assert ("reads none of the files" in out) == bool(advice)
    assert not advice or f"add {advice} to `delegation`" in out
