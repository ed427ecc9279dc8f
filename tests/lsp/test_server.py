"""`rolegen lsp`, driven as an editor drives it."""

import asyncio
import shutil
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from support.samples import GATE, REPOSITORY

pytestmark = pytest.mark.asyncio
TYPO = "---\nname: scout\ndescription: Use when a job has failed.\ntools: Read, Gerp\n---\nLook.\n"
VERIFIER = ".claude/agents/verifier.md"


class Editor:
    def __init__(self, client, project):
        self.client, self.project, self.version = client, project, 0

    def uri(self, path):
        return (self.project.root / path).as_uri()

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    async def findings(self, path):
        """Wait for the next findings of this file."""
        async with asyncio.timeout(60):
            while self.uri(path) not in self.client.diagnostics:
                await self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        return list(self.client.diagnostics.pop(self.uri(path)))

    async def open(self, path, text=None):
        item = types.TextDocumentItem(self.uri(path), "markdown", 0, self.project.read(path) if text is None else text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.findings(path)

    async def change(self, path, text):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(path))
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        return await self.findings(path)

    async def close(self, path):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))
        return await self.findings(path)

    async def fixes(self, path, finding):
        params = types.CodeActionParams(self.document(path), finding.range, types.CodeActionContext([finding]))
        return await self.client.text_document_code_action_async(params)

    async def complete(self, path, line, column):
        params = types.CompletionParams(self.document(path), types.Position(line, column))
        return {item.label: item for item in await self.client.text_document_completion_async(params)}

    async def hover(self, path, line, column):
        params = types.HoverParams(self.document(path), types.Position(line, column))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "rolegen", "lsp", "--stdio"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, project):
    return Editor(client, project.at(project.root / "my café #1"))


def rules(findings):
    return sorted(finding.code for finding in findings)


def span(found):
    return found.range.start.line, found.range.start.character, found.range.end.line, found.range.end.character


def rotten(editor):
    shutil.copytree(REPOSITORY / "examples/rotten", editor.project.root, dirs_exist_ok=True)


async def test_findings_follow_the_unsaved_text_and_go_when_the_file_is_closed(editor):
    editor.project.role()
    path = ".claude/agents/scout.md"
    assert await editor.open(path) == []
    (found,) = await editor.change(path, TYPO)
    assert (found.code, found.source, span(found)) == ("unknown-tool", "rolegen", (3, 13, 3, 17))
    assert "did you mean `Grep`?" in found.message
    assert await editor.close(path) == []


async def test_the_findings_are_those_of_lint(editor):
    rotten(editor)
    expected = [(f["rule"], f["line"], f["column"]) for f in editor.project.findings() if f["path"] == VERIFIER]
    found = await editor.open(VERIFIER)
    assert len(expected) > 1
    assert sorted((f.code, f.range.start.line + 1, f.range.start.character + 1) for f in found) == sorted(expected)


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_fix_counts_utf16_units(editor, start, newline):
    path = ".claude/agents/new.md"
    text = start + TYPO.replace("Read,", "Read, mcp__😀,").replace("\n", newline)
    found = next(each for each in await editor.open(path, text) if "Gerp" in each.message)
    (action,) = await editor.fixes(path, found)
    (edit,) = action.edit.changes[editor.uri(path)]
    assert (span(found), span(edit), edit.new_text) == ((3, 22, 3, 26), (3, 22, 3, 26), "Grep")


async def test_an_unsaved_guideline_changes_the_findings_of_an_open_role(editor):
    rotten(editor)
    assert "checklist-drift" in rules(await editor.open(VERIFIER))
    await editor.open("AGENTS.md")
    await editor.change("AGENTS.md", editor.project.read("AGENTS.md").replace("90%", "75%"))
    assert "checklist-drift" not in rules(await editor.findings(VERIFIER))
    await editor.close("AGENTS.md")
    assert "checklist-drift" in rules(await editor.findings(VERIFIER))


async def test_a_new_commit_is_noticed_without_a_message_from_the_editor(editor):
    editor.project.write("src/parser.py", "x = 1\n")
    editor.project.role(body="Read `src/parser.py` first.")
    editor.project.commit()
    assert await editor.open(".claude/agents/scout.md") == []
    editor.project.git("mv", "src/parser.py", "src/reader.py")
    commit = editor.project.commit()
    while commit not in (found := await editor.findings(".claude/agents/scout.md"))[0].message:
        pass  # The server may have looked between the two commands.
    assert rules(found) == ["stale-reference"]


async def test_an_unreadable_spec_is_a_finding_and_other_files_keep_theirs(editor):
    spec = "version: 1\nlint: {ignore: [title-description]}\n"
    editor.project.write("rolegen.yaml", spec)
    editor.project.role(header="tools: Read, Gerp", description="Code finder")
    path = ".claude/agents/scout.md"
    assert rules(await editor.open(path)) == ["unknown-tool"]
    await editor.open("rolegen.yaml")
    assert rules(await editor.change("rolegen.yaml", spec + "roles: [\n")) == ["invalid-spec"]
    assert rules(await editor.change(path, editor.project.read(path) + "More.\n")) == ["unknown-tool"]
    assert await editor.change("rolegen.yaml", spec) == []


async def test_a_file_outside_any_project_has_no_findings(editor):
    editor.client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem("untitled:One", "markdown", 0, TYPO))
    )
    assert await editor.open("notes.md", TYPO) == []
    assert await editor.complete("notes.md", 3, 8) == {}
    assert editor.client.messages == []


async def test_spec_keys_have_completion_and_hover(editor):
    await editor.open("rolegen.yaml", GATE + "gate:\n  cov")
    last = GATE.count("\n") + 1
    edit = (await editor.complete("rolegen.yaml", last, 5))["covers"].text_edit
    assert (span(edit), edit.new_text) == ((last, 2, last, 5), "covers: ")
    assert "Where the role may write" in await editor.hover("rolegen.yaml", 4, 6)
    assert await editor.hover("rolegen.yaml", 3, 22) is None


async def test_tool_names_have_completion_and_hover(editor):
    await editor.open(".claude/agents/scout.md", TYPO.replace("Gerp", "Edit"))
    assert "Grep" in await editor.complete(".claude/agents/scout.md", 3, 13)
    assert await editor.hover(".claude/agents/scout.md", 3, 14) == "`Edit` is a tool of Claude Code. It edits files."
