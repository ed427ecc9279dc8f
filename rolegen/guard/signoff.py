"""Tell whether a shell command runs `rolegen gate accept`, or only mentions it."""

from __future__ import annotations

import re
import shlex

# `cat <<EOF > a.md`, a body and `EOF`. Groups 1 and 4 are the command around `<<EOF`, and group 5 is the body.
_HERE_DOCUMENT = re.compile(r"^(.*)<<-?\s*(['\"]?)(\w+)\2(.*)\n(?s:(.*?))^\s*\3$", re.MULTILINE)
# A command in `$(...)` or in backticks. Single-quoted and escaped text is matched first, so that it is skipped.
_SUBSTITUTION = re.compile(r"'[^']*'|\\.|\$\(([^()]*)\)|`([^`]*)`")
# `rolegen`, `.venv/bin/rolegen`, `rolegen.exe` or `rolegen==1.0`.
_ROLEGEN = re.compile(r"(?:.*[/\\])?rolegen(?:\.exe|@\S+|==\S+)?")
_SHELL = re.compile(r"(?:.*/)?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|eval)")
# The arguments of these programs are treated as text, not as a command.
_TEXT_PROGRAMS = ("echo", "printf", "grep", "rg", "git", "gh", "man", "which", "type", "sed", "awk")
_SEPARATORS = ";&|()\n"
_MAX_DEPTH = 4


def runs_gate_accept(command: str, depth: int = 0) -> bool:
    """Return whether the command runs it, directly or in a nested script such as `bash -c '...'` or `$(...)`."""
    if "accept" not in command or depth > _MAX_DEPTH:
        return False
    nested_scripts: list[str] = []

    def remove_body(document: re.Match[str]) -> str:
        before, after, body = document[1], document[4], document[5]
        if any(_SHELL.fullmatch(word) for word in f"{before} {after}".split()):
            nested_scripts.append(body)
        return before + after

    command = _HERE_DOCUMENT.sub(remove_body, command).replace("\\\n", " ")
    nested_scripts += [in_parentheses or in_ticks for in_parentheses, in_ticks in _SUBSTITUTION.findall(command)]
    for words in _simple_commands(command):
        if words[0] in _TEXT_PROGRAMS:
            continue
        if _is_gate_accept(words):
            return True
        if any(_SHELL.fullmatch(word) for word in words):
            nested_scripts += words
    return any(runs_gate_accept(script, depth + 1) for script in nested_scripts if " " in script)


def _simple_commands(command: str) -> list[list[str]]:
    """Return the words of each command: `cd a && ls` gives `[["cd", "a"], ["ls"]]`."""
    without_comments = re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$", "", command)
    lexer = shlex.shlex(without_comments, posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace = " \t\r"
    lexer.whitespace_split = True
    lexer.commenters = ""
    if "\\rolegen" in command:
        lexer.escape = ""  # the backslashes are part of a Windows path
    try:
        words = list(lexer)
    except ValueError:  # an unclosed quote
        words = command.split()
    commands: list[list[str]] = [[]]
    for word in words:
        if word.strip(_SEPARATORS):
            commands[-1].append(word)
        else:
            commands.append([])
    return [words for words in commands if words]


def _is_gate_accept(words: list[str]) -> bool:
    """Return whether the words contain `rolegen gate accept`, ignoring options. `--help` does not count."""
    for index, word in enumerate(words):
        if _ROLEGEN.fullmatch(word):
            arguments = words[index + 1 :]
            with_previous = zip(["", *arguments], arguments)
            positional = [each for previous, each in with_previous if previous != "-C" and not each.startswith("-")]
            if positional[:2] == ["gate", "accept"] and "--help" not in arguments:
                return True
    return False
