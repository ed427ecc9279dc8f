import os
import re
import textwrap

import pytest
from support.samples import REPOSITORY

from rolegen.lint.catalogue import manual
from rolegen.lint.rules import RULES

EXPECTED = REPOSITORY / "tests/lint/rules/expected"


def sample(rule, title):
    """Return the files of the Bad or Good sample in a rule's manual, as text by path."""
    text = manual(RULES[rule]).split(f"### {title}\n")[1].split("\n### ")[0]
    text = text.replace("(And 2,000 more characters.)", "More. " * 340)
    return {path: textwrap.dedent(body).strip() + "\n" for path, body in re.findall(r"\n`(.+)`\n((?:\n    .*)+)", text)}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("title", ["Bad", "Good"])
def test_the_bad_sample_gives_the_expected_output_and_the_good_sample_passes(project, rule, title):
    files = sample(rule, title)
    assert files
    for path, text in files.items():
        project.write(path, text)
    if title == "Good" and "rolegen.yaml" in files:
        project.ok("render")
    if title == "Good":
        assert project.findings(rule) == []
    else:
        assert project.findings(rule)
        output, expected = project.run("lint", "--select", rule).out, EXPECTED / f"{rule}.txt"
        if os.environ.get("ROLEGEN_UPDATE_EXPECTED"):
            expected.write_text(output, "utf-8")
        assert output == expected.read_text("utf-8")


@pytest.mark.parametrize("rule", RULES)
def test_explain_prints_the_rules_section_of_the_reference_page(project, rule):
    page = (REPOSITORY / "docs/rules.md").read_text("utf-8")
    section = re.search(rf"^## {rule}\n.*?(?=\n## [a-z-]+\n\nSeverity|\Z)", page, re.MULTILINE | re.DOTALL)[0]
    assert project.ok("explain", rule).out == section


def test_the_reference_page_is_current(project):
    assert project.ok("rules", "--format", "markdown").out == (REPOSITORY / "docs/rules.md").read_text("utf-8")
