"""One fact check: choose the roles, get replies from a client or from a file, and store what holds."""

import threading
from collections.abc import Callable
from contextlib import suppress

from rolegen.agents import process
from rolegen.agents.factcheck.answers import check_reply, roles_in, store_reply
from rolegen.agents.factcheck.branch import Branch
from rolegen.agents.factcheck.brief import MIN_SHARED_LINE, Brief, Piece, pieces_of, split_into_parts
from rolegen.agents.runner import Runner
from rolegen.clients.base import RoleFile
from rolegen.clients.config import array, table
from rolegen.core.files import relative
from rolegen.core.findings import Refusal, plural, refusal, suggest
from rolegen.core.source import Excerpt
from rolegen.core.workspace import PublicWorkspace, Workspace
from rolegen.guard.kernel import journal
from rolegen.guard.kernel.files import load_json, save_json
from rolegen.guard.kernel.git import git_text
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.evidence import find_quote, stored_results, texts_of
from rolegen.lint.claims.store import Claim, Evidence, digest
from rolegen.project.discover import discover
from rolegen.project.model import Project
from rolegen.project.versions import git_errors_refused


class Progress:
    """What a fact check by hand must remember between commands. It is never committed, and safe to lose."""

    def __init__(self, project: Project, branch: Branch | None) -> None:
        folder = git_text(project.root, "rev-parse", "--git-path", "rolegen") or journal.LOCAL
        self._path = str(project.root / folder / f"factcheck-{digest(str(project.root), bool(branch))}.json")
        saved = load_json(self._path) or {}
        self.printed = table(saved, "printed")
        """The number of the part in which each label was last printed."""
        self.read = set(map(str, array(saved, "read")))
        """The labels that a reply has listed, while their role or branch has other pieces to be read."""

    def save(self) -> None:
        with suppress(OSError):  # An agent's sandbox may not let it write there.
            save_json(self._path, {"printed": self.printed, "read": sorted(self.read)})


class FactCheck:
    """Reads the `named` roles, or with none, those that are due. With `everything`, it reads all roles.

    With `since`, it reads only the lines that the branch may have made stale. That does not count as reading a role.
    """

    def __init__(self, start: Workspace, named: list[str], everything: bool = False, since: str | None = None) -> None:
        public = PublicWorkspace(start)
        self.project = project = discover([], public)[0]
        self.withheld = public.withheld
        self._readings, self._store = Readings(project), stored_results(project)
        if self._store.damaged:
            raise Refusal(self._store.damaged, project.root)
        if not project.roles:
            raise refusal("found no role to check", "run it in a project that has roles which git does not ignore")
        for name in named:
            if name not in self._readings.twins:
                raise refusal(f"there is no role `{name}`", suggest(name, self._readings.twins))
        with git_errors_refused():
            self._branch = Branch(project, since) if since is not None else None
        lines = self._branch.lines_to_read() if self._branch else {}
        self.skipped = self._branch.skipped if self._branch else []
        self.reasons: dict[str, str]
        """Why each role is read, by its name."""
        if self._branch:
            chosen = (name for name in lines if name in named or not named)
            self.reasons = {name: f"the branch may affect {plural(len(lines[name]), 'line')}" for name in chosen}
        else:
            due = self._readings.due(self._store)
            names = named or list(self._readings.twins if everything else due)
            self.reasons = {name: due.get(name, "you asked for it") for name in names}
        pieces = [piece for name in self.reasons for piece in pieces_of(self._readings, name, lines.get(name))]
        self.brief = Brief(project, self._readings, pieces, self._branch)
        self.finished: set[str] = set()
        """The roles that have been read to the end."""
        self.kept = self.dropped = 0
        self.is_whole = True
        """False if a reply leaves a doubt about one of the chosen roles, even about one that was not due."""
        self.problems: list[str] = []
        """Why each finding was dropped, and why each run of the client failed."""
        self._progress = Progress(project, self._branch)
        self._progress.read &= {piece.label for piece in pieces}

    def still_due(self) -> list[str]:
        """Return those of the chosen roles that are due after the replies so far."""
        due = self.reasons.keys() - self.finished if self._branch else self._readings.due(self._store)
        return [name for name in self.reasons if name in due]

    def hand_out(self, part: int | None) -> list[str]:
        """Return the whole brief, or one part. A part keeps its number while the replies to the others come in."""
        brief, progress = self.brief, self._progress
        if part:
            unread = [piece for piece in brief.pieces if piece.label not in progress.read]
            count = max((number for number in progress.printed.values() if isinstance(number, int)), default=0)
            known = [[piece for piece in unread if progress.printed.get(piece.label) == n + 1] for n in range(count)]
            if any(known) and (part > 1 or known[0]):
                brief.parts = known + split_into_parts(piece for piece in unread if piece.label not in progress.printed)
            else:
                brief.parts = split_into_parts(unread)
            if part > len(brief.parts):
                raise refusal(f"the brief has only {plural(len(brief.parts), 'part')}", "leave out --part")
        # The labels of other roles stay, since a reply to an earlier brief may still come.
        others = (label for label in progress.printed if label.rpartition("@")[0] not in self.reasons)
        progress.printed = dict.fromkeys(others, 0)
        progress.printed |= {piece.label: number for number, each in enumerate(brief.parts, 1) for piece in each}
        progress.save()
        return [brief.text(number) for number, each in enumerate(brief.parts) if each and part in (None, number + 1)]

    def take_reply(self, text: str) -> None:
        """Check one reply, and store its results at once."""
        reply, progress = check_reply(self.project, text), self._progress
        self.is_whole &= reply.doubtful_roles.isdisjoint(self.reasons)
        self.kept += len(reply.kept)
        self.dropped += len(reply.dropped)
        self.problems += [f"dropped: {reason}" for reason in reply.dropped]
        progress.read |= {piece.label for piece in self._read_in(reply.read) if piece.name not in reply.doubtful_roles}
        unread = {piece.name for piece in self.brief.pieces if piece.label not in progress.read}
        self.finished |= self.reasons.keys() - unread
        store_reply(self.project, self._store, self._readings, reply, set() if self._branch else self.finished)
        if not self._branch or not unread:
            progress.read -= {piece.label for piece in self.brief.pieces if piece.name in self.finished}
        progress.save()

    def _read_in(self, labels: set[str]) -> list[Piece]:
        """Return the pieces that a reply lists. A role's name will do, unless it has changed since it was printed."""
        meant = labels | {label for label in self._progress.printed if label.rpartition("@")[0] in labels}
        edited = {label.rpartition("@")[0] for label in meant - {piece.label for piece in self.brief.pieces}}
        for name in sorted(edited & self.reasons.keys()):
            self.problems.append(f"{name} is not counted as read: the reply is to another brief than today's")
        return [each for each in self.brief.pieces if each.name not in edited and {each.label, each.name} & labels]

    def ask(self, client: Runner, model: str | None, timeout: float, progress: Callable[[str], None]) -> None:
        """Have a client read each part of the brief in a copy of the project."""
        texts = [self.brief.text(number) for number in range(len(self.brief.parts))]
        lock, done = threading.Lock(), []
        self._progress.printed, self._progress.read = {}, set()
        with client.agent(self.project, "read") as reader:

            def read_part(number: int) -> None:
                finished = reader.ask(texts[number], timeout, model)
                with lock:
                    if finished.code == 0:
                        self.take_reply(finished.out)
                    else:
                        self.problems.append(f"{client.name} did not finish: {finished.failure_reason}")
                    done.append(number)
                    progress(
                        f"{len(done)} of {plural(len(texts), 'run')} ended, {plural(len(self.finished), 'role')} read."
                    )

            process.in_parallel(read_part, range(len(texts)))


def dismiss(start: Workspace, finding: str, reason: str) -> None:
    """Record that a person rejects a finding, given by its id or as `FILE:LINE`."""
    project = discover([], PublicWorkspace(start))[0]
    store = stored_results(project)
    if finding in store.claims:
        quotes = {store.claims[finding].quote}
    else:
        line = _line_at(start, project, finding)
        found = ((claim, role) for claim in store.claims.values() for role in line if role.name == claim.role)
        quotes = {claim.quote for claim, role in found if find_quote(claim.quote, [line[role]])}
        for role in () if quotes else line:  # The finding was made in CI, and is not stored here.
            store.add(Claim(role.name, line[role].text.strip(), "", Evidence(), dismissed=reason))
    for claim in list(store.claims.values()):
        if claim.quote in quotes:  # The same statement in several roles is one finding.
            store.add(claim._replace(dismissed=reason))
    store.save()


def _line_at(start: Workspace, project: Project, place: str) -> dict[RoleFile, Excerpt]:
    """Return the line at `FILE:LINE`, for its role and for each other role that shares it."""
    written, _, number = place.rpartition(":")
    path = relative(start.root / written, project.root)
    for role in roles_in(project, path):
        for excerpt in texts_of(role):
            for index, text in enumerate(excerpt.lines):
                at, line = excerpt.place(index), Excerpt(text, excerpt.source)
                if (at.path, str(at.line)) == (path, number) and find_quote(text, [line]):
                    others = project.roles if len(text.strip()) >= MIN_SHARED_LINE else ()
                    return {each: line for each in (role, *others) if find_quote(text, texts_of(each))}
    message = f"no role has a statement at {place}" if written else f"there is no finding with the id `{place}`"
    raise refusal(message, "give the id that `rolegen lint` shows, or for a finding from CI, its place as FILE:LINE")
