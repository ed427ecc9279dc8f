"""Tell whether a shell command runs `rolegen gate accept`, or only mentions it."""

from __future__ import annotations

import re
import shlex

_HERE_DOCUMENT = re.compile(r"^(.*)<<-?\s*(['\"]?)(\w+)\2(.*)\n(?s:(.*?))^\s*\3$", re.MULTILINE)
_SUBSTITUTION = re.compile(r"'[^']*'|\\.|\$\(([^()]*)\)|`([^`]*)`")
_PROGRAM = re.compile(r"(?:.*[/\\])?rolegen(?:\.exe|@\S+|==\S+)?")
_SHELL = re.compile(r"(?:.*/)?(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|eval)")
_ONLY_MENTION = ("echo", "printf", "grep", "rg", "git", "gh", "man", "which", "type", "sed", "awk")
_SEPARATORS = ";&|()\n"
_MAX_DEPTH = 4


def signs_off(command: str, depth: int = 0) -> bool:
    if "accept" not in command or depth > _MAX_DEPTH:
        return False
    inner: list[str] = []

    def without_text(document: re.Match[str]) -> str:
        if any(_SHELL.fullmatch(word) for word in f"{document[1]} {document[4]}".split()):
            inner.append(document[5])
        return document[1] + document[4]

    command = _HERE_DOCUMENT.sub(without_text, command).replace("\\\n", " ")
    inner += [dollar or ticks for dollar, ticks in _SUBSTITUTION.findall(command)]
    for words in _simple_commands(command):
        if words[0] in _ONLY_MENTION:
            continue
        if _is_the_call(words):
            return True
        if any(_SHELL.fullmatch(word) for word in words):
            inner += words
    return any(signs_off(script, depth + 1) for script in inner if " " in script)


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$", "", command), posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    lexer.escape = "" if "\\rolegen" in command else lexer.escape  # a path on Windows
    try:
        words = list(lexer)
    except ValueError:  # an open quote
        words = command.split()
    commands: list[list[str]] = [[]]
    for word in words:
        if word.strip(_SEPARATORS):
            commands[-1].append(word)
        else:
            commands.append([])
    return [words for words in commands if words]


def _is_the_call(words: list[str]) -> bool:
    for index, word in enumerate(words):
        if _PROGRAM.fullmatch(word):
            after = words[index + 1 :]
            plain = [each for before, each in zip(["", *after], after) if before != "-C" and not each.startswith("-")]
            if plain[:2] == ["gate", "accept"] and "--help" not in after:
                return True
    return False
