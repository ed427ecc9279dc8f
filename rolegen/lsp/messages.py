"""Turn findings, fixes and suggestions into the messages of the Language Server Protocol."""

from collections.abc import Mapping
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from rolegen.core.findings import Finding, Fix, Place, clip
from rolegen.core.source import Source
from rolegen.lsp.suggestions import Caret, Suggestion

BOM = "\ufeff"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Document:
    """A file's text as the editor has it.

    Its columns count characters after any byte order mark, from 0. The editor's count units such as those of UTF-16.
    """

    def __init__(self, uri: str, text: str, version: int | None, codec: PositionCodec) -> None:
        self.uri, self.text, self.version, self.codec = uri, text, version, codec
        self.source = Source(uri, text.removeprefix(BOM))

    def _units_before(self, line: int) -> int:
        return self.codec.client_num_units(BOM) if line == 0 and self.text.startswith(BOM) else 0

    def position(self, line: int, column: int) -> types.Position:
        lines = self.source.lines
        if line >= len(lines):
            line, column = len(lines) - 1, len(lines[-1])
        return types.Position(line, self._units_before(line) + self.codec.client_num_units(lines[line][:column]))

    def line_and_column(self, position: types.Position) -> tuple[int, int]:
        line = min(position.line, len(self.source.lines) - 1)
        units = self._units_before(line)
        for column, character in enumerate(self.source.lines[line]):
            if units >= position.character:
                return line, column
            units += self.codec.client_num_units(character)
        return line, len(self.source.lines[line])

    def range(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self.position(line, start), self.position(line, end))


def _location(place: Place, documents: Mapping[Path, Document], codec: PositionCodec) -> types.Location:
    line, columns = place.line - 1, (place.column - 1, place.end_column - 1)
    if document := documents.get(Path(place.path)):
        return types.Location(document.uri, document.range(line, *columns))
    start, end = (types.Position(line, codec.client_num_units(place.text[:column])) for column in columns)
    return types.Location(Path(place.path).as_uri(), types.Range(start, end))


def diagnostic(finding: Finding, documents: Mapping[Path, Document], codec: PositionCodec) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(_location(place, documents, codec), text) for place, text in finding.related
    ]
    return types.Diagnostic(
        range=_location(finding.place, documents, codec).range,
        message=f"{finding.message}\nhelp: {finding.help}",
        severity=_SEVERITIES[finding.severity or "error"],
        code=finding.rule or None,
        source="rolegen",
        related_information=related or None,
    )


def code_action(fix: Fix, problem: types.Diagnostic, document: Document) -> types.CodeAction:
    edits = []
    for edit in sorted({fix.edit, *fix.more}):
        start = document.position(edit.line - 1, edit.column - 1)
        end = document.position(edit.end_line - 1, edit.end_column - 1)
        edits.append(types.TextEdit(types.Range(start, end), edit.text.replace("\n", document.source.newline)))
    change = f"write `{clip(fix.edit.text)}`" if fix.edit.text.strip() else "remove the text"
    return types.CodeAction(
        title=f"Fix {problem.code}: {change}" + ("" if fix.safe else " (may change the meaning)"),
        kind=types.CodeActionKind.QuickFix,
        diagnostics=[problem],
        is_preferred=fix.safe,
        edit=types.WorkspaceEdit(changes={document.uri: edits}),
    )


def markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def completion_item(suggestion: Suggestion, caret: Caret, word: types.Range) -> types.CompletionItem:
    needs_colon = suggestion.is_key and not caret.has_colon
    return types.CompletionItem(
        label=suggestion.name,
        kind=types.CompletionItemKind.Property if suggestion.is_key else types.CompletionItemKind.Value,
        documentation=markdown(suggestion.documentation),
        text_edit=types.TextEdit(word, suggestion.name + (": " if needs_colon else "")),
    )
