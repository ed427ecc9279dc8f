"""Answer an editor's messages. Lint runs in another thread, so that completion and hover never wait for it."""

import asyncio
import logging
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rolegen import __version__
from rolegen.core.workspace import Workspace
from rolegen.lsp import messages
from rolegen.lsp.checker import Checker, Report
from rolegen.lsp.messages import Document
from rolegen.lsp.suggestions import Caret, Suggestion, suggestions_at
from rolegen.project.discover import absolute

# How often the disk is looked at.
_POLL_SECONDS = 5


def _file_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    if path is None or not Path(path).is_absolute() or "\0" in path:
        return None
    return absolute(Path(path), Workspace(Path(path).parent))


class Server(LanguageServer):
    """The open documents, and the findings that were last sent for them."""

    def __init__(self) -> None:
        # With incremental changes, pygls would also end a line at characters such as U+2028, which editors do not.
        super().__init__("rolegen", __version__, types.TextDocumentSyncKind.Full)
        self.documents: dict[Path, Document] = {}
        self.report = Report()
        self.watcher: asyncio.Future[None] | None = None
        self._checker = Checker()
        self._checked: dict[Path, Document] = {}
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._lock = asyncio.Lock()
        self._last_error = ""

    def read_document(self, uri: str) -> None:
        if file := _file_of(uri):
            opened = self.workspace.get_text_document(uri)
            self.documents[file] = Document(uri, opened.source, opened.version, self.workspace.position_codec)

    def close_document(self, uri: str) -> None:
        self.documents = {file: document for file, document in self.documents.items() if document.uri != uri}

    def find(self, uri: str) -> tuple[Path, Document] | None:
        return next((entry for entry in self.documents.items() if entry[1].uri == uri), None)

    async def update(self, look_at_disk: bool = False) -> None:
        """Lint the latest text, unless that was done already. Keystrokes that arrive during a run share the next."""
        async with self._lock:
            documents = dict(self.documents)
            texts = {file: document.text for file, document in documents.items()}
            try:
                has_changed = look_at_disk and await asyncio.to_thread(self._checker.notice_changes, texts)
                if not has_changed and documents == self._checked:
                    return
                self.report = await asyncio.to_thread(self._checker.check, texts)
            except Exception as error:
                self.report = Report()
                self._show_error(f"rolegen could not check the open files: {type(error).__name__}: {error}")
            self._checked = documents
            self._publish()

    async def watch_disk(self) -> None:
        """Look for changes that the editor does not report, such as a new commit, whenever the author is not typing."""
        while True:
            documents = dict(self.documents)
            await asyncio.sleep(_POLL_SECONDS)
            if documents == self.documents:
                await self.update(look_at_disk=True)

    def _show_error(self, message: str) -> None:
        if message != self._last_error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        self._last_error = message

    def _publish(self) -> None:
        """Send the findings of each file whose text or findings have changed, and clear those of closed files."""
        current: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        for file in dict.fromkeys([*self._checked, *self.report.findings]):
            document, findings = self._checked.get(file), self.report.findings.get(file, [])
            found = [messages.diagnostic(each, self._checked, self.workspace.position_codec) for each in findings]
            current[document.uri if document else file.as_uri()] = (document.version if document else None, found)
        for uri in dict.fromkeys([*self._published, *current]):
            version, found = current.get(uri, (None, []))
            if current.get(uri) != self._published.get(uri):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
        self._published = current

    def code_actions(self, uri: str, wanted: types.Range) -> list[types.CodeAction]:
        """Return the fixes on these lines. There are none if the text has changed since it was checked."""
        found = self.find(uri)
        if found is None or self._checked.get(found[0]) is not found[1]:
            return []
        actions = []
        for finding in self.report.findings.get(found[0], []):
            if finding.fix and wanted.start.line <= finding.place.line - 1 <= wanted.end.line:
                problem = messages.diagnostic(finding, self._checked, self.workspace.position_codec)
                actions.append(messages.code_action(finding.fix, problem, found[1]))
        return actions

    def suggestions(self, uri: str, position: types.Position) -> tuple[Caret, types.Range, list[Suggestion]] | None:
        """Return the caret, the range of its word, and what may stand there."""
        if (opened := self.find(uri)) is None:
            return None
        file, document = opened
        line, column = document.line_and_column(position)
        if (found := suggestions_at(file, self.report.clients.get(file), document.source.lines, line, column)) is None:
            return None
        caret, suggestions = found
        return caret, document.range(line, caret.start, caret.end), suggestions


def _initialized(ls: Server, params: types.InitializedParams) -> None:
    ls.watcher = asyncio.ensure_future(ls.watch_disk())


async def _did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.read_document(params.text_document.uri)
    await ls.update(look_at_disk=True)


async def _did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.read_document(params.text_document.uri)
    await ls.update()


async def _did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    await ls.update(look_at_disk=True)


async def _did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.close_document(params.text_document.uri)
    await ls.update(look_at_disk=True)


async def _code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    await ls.update()
    return ls.code_actions(params.text_document.uri, params.range)


def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    if (found := ls.suggestions(params.text_document.uri, params.position)) is None:
        return []
    caret, word, suggestions = found
    return [messages.completion_item(suggestion, caret, word) for suggestion in suggestions]


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    if (found := ls.suggestions(params.text_document.uri, params.position)) is None:
        return None
    caret, word, suggestions = found
    text = next((suggestion.documentation for suggestion in suggestions if suggestion.name == caret.word), "")
    return types.Hover(messages.markdown(text), word) if text else None


def serve() -> None:
    """Run the server on standard input and output, until the editor ends it."""
    logging.getLogger("pygls").addHandler(logging.NullHandler())  # It also sends its errors to the editor.
    server = Server()
    server.feature(types.INITIALIZED)(_initialized)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_did_close)
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)(_code_action)
    server.feature(types.TEXT_DOCUMENT_COMPLETION)(_completion)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.start_io()
