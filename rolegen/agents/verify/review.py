"""Layers 2 and 3: read a model's review, and keep only the findings whose quote is in the file that they name."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rolegen.agents.process import Finished
from rolegen.agents.replies import parse_reply
from rolegen.agents.runner import Runner, first_installed, runner_of
from rolegen.agents.scripted import DRIVERS
from rolegen.agents.verify.findings import CATEGORIES, SEVERITIES, StepResult, VerifyFinding
from rolegen.core.files import config_folder
from rolegen.core.findings import refusal
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import journal
from rolegen.lint.claims.evidence import EvidenceError, quoted_place
from rolegen.project.model import Project
from rolegen.spec.load import read_verify_settings
from rolegen.spec.model import VerifySettings

# Limits on a model's answer, so that a very long one does not make the command slow or the report huge.
_MAX_FINDINGS = 200
_MAX_MESSAGE_LENGTH = 1000
_MAX_QUOTE_LENGTH = 500

# Other words that a model may use for a severity or a category.
_SYNONYMS = {
    **dict.fromkeys(("critical", "высокая", "высокий"), "high"),
    **dict.fromkeys(("средняя", "средний"), "medium"),
    **dict.fromkeys(("низкая", "низкий"), "low"),
    **dict.fromkeys(("security", "безопасность"), "safety"),
    "полнота": "completeness",
    "согласованность": "consistency",
}


class Review(NamedTuple):
    """A review to ask for."""

    layer: int
    name: str
    """`peer` in layer 2, and the role's name in layer 3."""
    model: str | None
    brief: str
    """The part of the prompt that tells the reviewer what to look for."""


def _one_of(allowed: tuple[str, ...], value: object, default: str) -> str:
    """Return the allowed word that `value` means, or `default`."""
    word = str(value).lower()
    word = _SYNONYMS.get(word, word)
    return word if word in allowed else default


def _parse_finding(workspace: Workspace, review: Review, entry: dict[str, Any], path: str) -> VerifyFinding | None:
    """Return one finding of an answer, or None if its quote is not in the file that it names, or else in `path`."""
    evidence = entry.get("evidence")
    quote = str((evidence.get("quote") if isinstance(evidence, dict) else evidence) or "")
    path = re.sub(r":\d+$", "", str(entry.get("file") or path))  # A model may add the line, as in "plan.md:12".
    try:
        place = quoted_place(workspace, path, quote, entry.get("line"))
    except EvidenceError:
        return None
    criteria = set(re.findall(r"AC-\d+(?:\.\d+)*", str(entry.get("criteria")).upper()))
    return VerifyFinding(
        layer=review.layer,
        source=review.name,
        file=place.path,
        line=place.line,
        criteria=tuple(sorted(criteria)),
        # An unknown severity becomes medium, which prevents a PASS, so that a person looks at the finding.
        severity=_one_of(SEVERITIES, entry.get("severity"), "medium"),
        category=_one_of(CATEGORIES, entry.get("category"), "correctness"),
        message=str(entry.get("message", ""))[:_MAX_MESSAGE_LENGTH],
        evidence=quote.strip()[:_MAX_QUOTE_LENGTH],
    )


def read_review(workspace: Workspace, review: Review, artifacts: list[Source], finished: Finished) -> StepResult:
    """Return a reviewer's findings. A failed step has the cause as its detail.

    In layer 3, an answer with no findings is accepted if it says what was checked.
    """
    entries, summaries = parse_reply(finished.out)
    failed = StepResult(review.layer, review.name, "failed")
    if finished.code != 0:
        return failed._replace(detail=finished.failure_reason)
    is_whole = any("findings" in summary for summary in summaries) or (entries and all(entries))
    if not is_whole:
        return failed._replace(detail="its answer could not be read" if finished.out.strip() else "it gave no answer")
    if not entries and review.layer == 2:
        return failed._replace(detail="its answer has no findings, but it was asked for at least two")
    if not entries and not any(summary.get("coverage") for summary in summaries):
        return failed._replace(detail="its answer has no findings, and does not say what it checked")
    parsed = [_parse_finding(workspace, review, entry, artifacts[0].path) for entry in entries[:_MAX_FINDINGS]]
    findings, dropped = tuple(filter(None, parsed)), parsed.count(None)
    if entries and not findings:
        return failed._replace(detail="none of its findings quotes the file that it names", dropped=dropped)
    return StepResult(review.layer, review.name, "ran", "", findings, dropped)


# Choose who reviews an artifact. The more a reviewer differs from the author's model, the better.


class Provider(NamedTuple):
    runner: Runner
    model: str | None
    reason: str
    """Why it was chosen, for the report."""


def _user_settings() -> VerifySettings:
    """Return the settings in `~/.config/rolegen/config.yaml`, whose top-level keys are those of a spec's `verify:`."""
    folder = Workspace(config_folder())
    path = str(folder.root / "config.yaml")
    return read_verify_settings(folder.read(path)) if folder.exists(path) else VerifySettings()


def _parse_provider(project: Project, words: Sequence[str], reason: str) -> Provider:
    """A single word is `CLIENT`, `CLIENT:MODEL` or a whole command line. Several are a command and its arguments."""
    name, _, model = words[0].partition(":")
    if name in DRIVERS and len(words) == 1:
        return Provider(runner_of(name), model, reason)
    try:
        program, *arguments = shlex.split(words[0], posix=os.name == "posix") if len(words) == 1 else words
    except ValueError as error:
        raise refusal(f"cannot read the command that is {reason}: {error}", "check its quotes") from None
    # The program may be one that git ignores, and its arguments may hold a key, which no report is to show.
    program = str(project.root / program) if os.path.dirname(program) else program
    return Provider(Runner("a command", [program, *arguments]), None, reason)


def choose_reviewers(
    project: Project, flag: str, trusts_project: bool, confirm: Callable[[str], bool]
) -> tuple[Provider | None, Runner | None]:
    """Return the reviewer for layer 2 and the client for layer 3. `confirm` asks the user a question, if it can."""
    shared, user = project.spec.verify if project.spec else VerifySettings(), _user_settings()
    inside = [name for name, driver in DRIVERS.items() if os.environ.get(driver.inside_variable)]
    chosen = [*filter(None, [user.author]), *inside, *(name for role in project.roles for name in role.clients)]
    recent = (entry["client"] for entry in reversed(journal.read(str(project.root))))
    author = next(filter(None, (shared.author, user.author, *inside, *recent)), None)
    own = first_installed([*(name for name in chosen if author in (name, None)), *inside])
    others = (name for name in (*chosen, *DRIVERS) if name != (own.name if own else None))

    peer = None
    if flag:
        peer = _parse_provider(project, [flag], "named by --peer-provider")
    elif words := shared.peer_command or tuple(filter(None, [shared.peer_provider])):
        peer = _parse_provider(project, words, "named by the project")
        named = " ".join(words)
        if not (peer.runner.name in chosen or trusts_project or confirm(f"Run `{named}`, which the project names?")):
            hint = "pass --allow-project-command if you trust it, or choose a reviewer with --peer-provider"
            raise refusal(f"the project names a reviewer, which needs your consent: {named}", hint)
    elif words := user.peer_command or tuple(filter(None, [user.peer_provider])):
        peer = _parse_provider(project, words, "named by your config")
    elif (other := first_installed(others)) and confirm(f"Let {other.name} read this project and review the work?"):
        peer = Provider(other, None, "an installed client that you agreed to")
    elif own:
        model = {**(user.peer_model or {}), **(shared.peer_model or {})}.get(own.name, "inherit")
        is_same = model == "inherit"
        reason = "the same model, in a separate conversation" if is_same else "another model of the same vendor"
        peer = Provider(own, None if is_same else model, reason)
    return peer, own or (peer.runner if peer and peer.runner.driver else None)
