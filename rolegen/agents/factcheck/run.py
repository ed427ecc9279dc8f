"""One fact check: choose the roles, get replies from a client or from a file, and store what holds."""

import threading
from collections.abc import Callable

from rolegen.agents import process
from rolegen.agents.factcheck.answers import check_reply, store_reply
from rolegen.agents.factcheck.brief import Brief
from rolegen.agents.runner import Runner
from rolegen.core.findings import Refusal, plural, refusal, suggest
from rolegen.core.workspace import PublicWorkspace, Workspace
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.store import Store
from rolegen.project.discover import discover
from rolegen.project.model import Project


class FactCheck:
    """Reads the `named` roles, or with none, those that are due. With `everything`, it reads all roles."""

    def __init__(self, start: Workspace, named: list[str], everything: bool = False) -> None:
        public = PublicWorkspace(start)
        self.project = project = discover([], public)[0]
        self.withheld = public.withheld
        self._readings, self._store = Readings(project), Store(start.at(project.root))
        if self._store.damaged:
            raise Refusal(self._store.damaged, project.root)
        if not project.roles:
            raise refusal("found no role to check", "run it in a project that has roles which git does not ignore")
        for name in named:
            if name not in self._readings.twins:
                raise refusal(f"there is no role `{name}`", suggest(name, self._readings.twins))
        due = self._readings.due(self._store)
        names = named or list(self._readings.twins if everything else due)
        self.reasons = {name: due.get(name, "you asked for it") for name in names}
        """Why each role is read, by its name."""
        self.brief = Brief(project, self._readings, list(self.reasons))
        self.finished: set[str] = set()
        """The roles that have been read to the end."""
        self.kept = 0
        self.problems: list[str] = []
        """Why each finding was dropped, and why each run of the client failed."""
        self.dropped = 0
        self._labels: set[str] = set()
        self._doubtful: set[str] = set()

    def still_due(self) -> list[str]:
        """Return those of the chosen roles that are due after the replies so far."""
        return [name for name in self._readings.due(self._store) if name in self.reasons]

    def take_reply(self, text: str) -> None:
        """Check one reply, and store its results at once."""
        reply = check_reply(self.project, text)
        self._labels |= reply.read
        self._doubtful |= reply.doubtful_roles
        self.finished = self.brief.finished(self._labels) - self._doubtful
        self.kept += len(reply.kept)
        self.dropped += len(reply.dropped)
        self.problems += [f"dropped: {reason}" for reason in reply.dropped]
        store_reply(self.project, self._store, self._readings, reply, self.finished)

    def ask(self, client: Runner, model: str | None, timeout: float, progress: Callable[[str], None]) -> None:
        """Have a client read each part of the brief in a copy of the project."""
        texts = [self.brief.text(number) for number in range(len(self.brief.parts))]
        lock, done = threading.Lock(), []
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


def dismiss(project: Project, claim_id: str, reason: str) -> None:
    """Record that a person rejects a finding. It is not reported again while its quote and its evidence hold."""
    store = Store(project.workspace)
    if claim_id not in store.claims:
        raise refusal(f"there is no finding with the id `{claim_id}`", "`rolegen lint` shows each id in its help line")
    quote = store.claims[claim_id].quote
    for claim in list(store.claims.values()):
        if claim.quote == quote:  # The same statement in several roles is one finding.
            store.claims[claim.id] = claim._replace(dismissed=reason)
    store.save()
