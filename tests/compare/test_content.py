"""What counts as an edit of a generated file, and what only as formatting."""

import random
import re
import subprocess

import pytest
from support.real import NODE_BIN, needs_node
from support.samples import corpus, needs_shared

from rolegen.project import marker
from rolegen.prose import commonmark
from rolegen.prose.content import content_digest
from rolegen.prose.markdown import header_end

HEADER = "---\nname: a\ndescription: 'Use when `x` fails: see #12.'\ntools: [Read, Grep]\nmaxTurns: 30\n---\n\n"


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.md", "---\nname: a\ntools: [A, B]\n---\nText.", '---\nname: "a"\ntools:\n  - A\n  - B\n---\n\nText.\n'),
        ("a.md", "* one *two*\n* three\nfour", "- one _two_\n\n- three four"),
        ("a.md", "Title\n===\n|a|b|\n|-|-|\n|1|2|", "# Title\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"),
        ("a.md", '```json\n{"a":[1,2]}\n```', '```json\n{\n  "a": [1, 2]\n}\n```'),
        ("a.toml", "name='a'\nlist=[1,2]", 'name = "a"\nlist = [\n  1,\n  2,\n]\n'),
        ("a.js", "const a = x => 'b'", 'const a = (x) => "b";'),
    ],
)
def test_formatting_is_not_an_edit(path, one, other):
    assert content_digest(path, one) == content_digest(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        ("a.md", "---\na: b\ntools: Read\n---\n", "---\na: b\n# tools: Read\n---\n"),
        ("a.md", "---\na: b\n---\n", "---\na: b # why\n---\n"),
        ("a.md", "---\na: true\n---\n", "---\na: 'true'\n---\n"),
        ("a.md", "---\na:\n  b: c\n---\n", "---\na:\nb: c\n---\n"),
        ("a.md", "---\ntools: Bash(git *)\n---\n", "---\ntools: Bash(git )\n---\n"),
        ("a.md", "Delete build/*.tmp.", "Delete build/.tmp."),
        ("a.md", "Run `a | b`.", "Run `a b`."),
        ("a.md", "Run `a_b`.", "Run `a*b`."),
        ("a.md", "No, stop.", "No stop."),
        ("a.md", "At most 1,500.", "At most 1500."),
        ("a.md", "- a\n- b", "- a\n  - b"),
        ("a.md", "Push.", "~~Push.~~"),
        ("a.md", "Push.", "<!-- Push. -->"),
        ("a.md", "[a]: x.md", "[a]: y.md"),
        ("a.md", "|a|\n|-|\n|1|two|", "|a|\n|-|\n|1|three|"),
        ("a.md", "```sh\nrm a\n```", "```sh\n# rm a\n```"),
        ("a.md", "```python\nif a:\n  b\n  c\n```", "```python\nif a:\n  b\nc\n```"),
        ("a.toml", 'a = "b"\nc = "d"', 'a = "b"\n# c = "d"'),
        ("a.yaml", "a: b\nc: d", "a: b\n# c: d"),
        (".gitignore", "local/", "# local/"),
    ],
)
def test_a_change_of_meaning_is_an_edit(path, one, other):
    assert content_digest(path, one) != content_digest(path, other)


def stamped_prompts():
    """Return each Markdown prompt of the corpus as a generated file."""
    rows = [row for rows in corpus().values() for row in rows if row["path"].endswith(".md")]
    files = []
    for row in rows:
        lines = row["text"].replace("\r\n", "\n").split("\n")
        files.append(marker.stamp("a.md", HEADER + "\n".join(lines[header_end(lines) :]) + "\n", "rolegen.yaml"))
    return files


@needs_shared
@needs_node
@pytest.mark.parametrize("options", [[], ["--prose-wrap", "always", "--use-tabs", "--single-quote", "--no-semi"]])
def test_the_output_of_prettier_is_never_an_edit(project, options):
    files = {project.write(f"{number}.md", text.encode()): text for number, text in enumerate(stamped_prompts())}
    subprocess.run([NODE_BIN / "prettier", "--write", *options, "."], cwd=project.root, check=True, capture_output=True)
    formatted = {file: file.read_text() for file, text in files.items() if file.read_text() != text}
    assert len(formatted) > 100
    assert [file.name for file, text in formatted.items() if not marker.read_stamp("a.md", text).intact] == []


def significant_offsets(text):
    """Return the offsets of the characters in header values, in code spans and in numbers, as three lists."""
    body_start = text.index("\n---\n")
    header = re.compile(r"(?<=: )(?:'(.*)'|\[(.*)\]|(.*))").finditer(text, text.index("name:"), body_start)
    values = [offset for found in header for offset in range(*found.span(found.lastindex))]
    lines = text.split("\n")
    outside_fences = dict(commonmark.text_lines(lines))
    spans, numbers, line_start = [], [], 0
    for index, line in enumerate(lines):
        if line_start > body_start:
            # The number of a list item is a marker, which a formatter may change.
            digits = re.finditer(r"(?:^[\s>*-]*\d+[.)])|(\d)", line)
            numbers += [line_start + found.start() for found in digits if found[1]]
            for found in re.finditer(r"`([^`]+)`", line) if index in outside_fences else ():
                spans += range(line_start + found.start(1), line_start + found.end(1))
        line_start += len(line) + 1
    return [[offset for offset in offsets if not text[offset].isspace()] for offsets in (values, spans, numbers)]


@needs_shared
@pytest.mark.parametrize("seed", range(2))
def test_one_changed_character_of_a_value_a_code_span_or_a_number_is_always_an_edit(seed):
    choose = random.Random(seed).choice
    for text in stamped_prompts():
        for offsets in filter(None, significant_offsets(text)):
            offset = choose(offsets)
            options = "123456789" if text[offset].isdigit() else ["", *"x*_,;()|#"]
            new = choose([char for char in options if char != text[offset]])
            edited = text[:offset] + new + text[offset + 1 :]
            assert not marker.read_stamp("a.md", edited).intact, (text[offset - 30 : offset + 30], text[offset], new)
