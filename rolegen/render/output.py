"""The file that a role is rendered to for one client: its prompt, the added sections, and how the client reads it."""

from dataclasses import dataclass

from rolegen.clients import CLIENTS, header
from rolegen.clients.base import RoleFile
from rolegen.clients.protocol import Client
from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, refusal
from rolegen.core.overlap import overlap
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.project.history import History
from rolegen.project.layout import role_folder, role_path
from rolegen.project.roles import context_for
from rolegen.prose import commonmark
from rolegen.prose.content import short_digest
from rolegen.render.templates import fill
from rolegen.spec.model import Role, Spec
from rolegen.spec.targets import TARGETS

# With more verdict files than this, the prompt forbids them in one general sentence instead of listing them.
_MAX_LISTED_VERDICTS = 6


def sections_of(spec: Spec, role: Role, client: str) -> str:
    """Return the sections that rolegen adds to the role's prompt on a client."""
    states_zone = client not in role.as_written
    if not role.has_sections or not (states_zone or role.rules or role.verdict or role.returns):
        return ""
    return _sections(spec, role, states_zone)


@cached
def _sections(spec: Spec, role: Role, states_zone: bool) -> str:
    foreign = forbidden_verdicts(spec, role)
    return fill(
        f"{spec.lang}/sections.md.j2",
        role=role,
        states_zone=states_zone,
        covers=spec.gate.covers,
        allowed=[glob for glob in role.zone if not glob.startswith("!")],
        excluded=[glob[1:] for glob in role.zone if glob.startswith("!")],
        foreign=foreign or [],
        many_verdicts=foreign is None,
        opened=[guideline for guideline in role.rules if guideline.embedded is None],
        embedded=[guideline for guideline in role.rules if guideline.embedded is not None],
    ).strip("\n")


@cached
def _verdict_files(spec: Spec) -> list[str]:
    return sorted(spec.verdict_files)


def forbidden_verdicts(spec: Spec, role: Role) -> list[str] | None:
    """Return the other roles' verdict files that this role must be told not to write, or None if they are too many.

    A verifier with a zone is told only about those that overlap its zone.
    """
    if not role.writes:
        return []
    if len(_verdict_files(spec)) > _MAX_LISTED_VERDICTS:
        return None
    others = [file for file in _verdict_files(spec) if file != role.verdict_file]
    allowed = [glob for glob in role.zone if not glob.startswith("!")]
    if role.kind == "verifier" and allowed:
        return [file for file in others if any(overlap(file, glob) for glob in allowed)]
    return others


# The keys of a role that rolegen turns into header keys and sections.
_TRANSLATED_KEYS = ("write", "shell", "kind", "verdict", "returns", "rules", "main", "sections")
_MAX_SEARCHED_COMMITS = 20


@dataclass(frozen=True, slots=True, eq=False)
class RoleOutput:
    """The file that a role is rendered to for one client."""

    spec: Spec
    role: Role
    client: Client

    @property
    def path(self) -> str:
        return role_path(self.client, self.role)

    @property
    def own_prompt(self) -> str:
        """The prompt as this client gets it, without the sections."""
        return self._with_links_adjusted(self.role.prompts[self.client.name].text)

    @property
    def sections(self) -> str:
        return self._with_links_adjusted(sections_of(self.spec, self.role, self.client.name))

    def _with_links_adjusted(self, text: str) -> str:
        start = self.role.links_from
        return (
            commonmark.rebase(text, self.spec.workspace, start, role_folder(self.client, self.role)) if start else text
        )

    @property
    def inputs(self) -> str:
        """A digest of what the user wrote that affects this file. Every later release must compute the same one."""
        spec, role, name = self.spec, self.role, self.client.name
        values: dict[str, object] = {
            "text": [role.name, role.description_on(name), self.own_prompt],
            "keys": role.extras.get(name),
            "omit": role.omitted.get(name),
            "model": role.models.get(name),
            "enforce": spec.enforce and self.client.format.has_guard_hooks,
        }
        if name in role.as_written:
            values["as_written"] = (role.node.get("description") or role.node).text
        if name not in role.as_written or role.rules or role.verdict or role.returns:
            values |= {key: node.plain() for key in _TRANSLATED_KEYS if (node := role.node.get(key))}
            values["embedded"] = [rule.embedded for rule in role.rules if rule.embedded]
            values["context"] = [spec.lang, forbidden_verdicts(spec, role), bool(role.verdict and spec.gate.covers)]
        return short_digest({key: value for key, value in values.items() if value or key in _TRANSLATED_KEYS})

    def render(self) -> str:
        """Return the file's text, without a marker. Raises `Refusal` if the client would misread it."""
        role, name = self.role, self.client.name
        prompt = "\n\n".join(filter(None, (self.own_prompt, self.sections)))
        if role.main:  # The main agent's role is written as a skill, which has the same format on every client.
            fields = {"name": role.name, "description": role.description_on(name)}
            return header.document(fields, prompt, header.one_line_without_dashes)
        text = self.client.format.render(role, prompt)
        loaded = self.parse(text)
        problems = [(defect.message, defect.help) for defect in self._reading_problems(loaded)]
        has_description = "description" not in role.omitted.get(name, ())
        if loaded.name != role.name_on(name):
            problems.append((f"it would be named `{loaded.name}`", "rename it"))
        if has_description and loaded.description.split() != role.description_on(name).split():
            problems.append(("its description changes when the file is parsed", "reword it"))
        if loaded.prompt.text.strip() != prompt.strip():
            problems.append(("its prompt changes when the file is parsed", "reword it"))
        for problem, hint in problems:
            message = f"{self.client.title} would misread `{role.name}`: {problem}"
            raise refusal(message, f"{hint}; or leave `{name}` out of the role's `targets`", role.place(name))
        return text

    def parse(self, text: str) -> RoleFile:
        """Return a version of this file as its client loads it."""
        reader = CLIENTS[TARGETS[0]] if self.role.main else self.client  # a skill has the first client's format
        return reader.format.parse(Source(self.path, text), context_for(self.spec, reader.name, self.path))

    def original(self, stamp: marker.Stamp) -> str | None:
        """Return the text that rolegen wrote with this marker, or None if neither the spec nor git has it."""
        if marker.digest(text := self.render()) == stamp.rendered_digest:
            return text
        history = History(self.spec.workspace)
        for commit in history.commits_of(self.path, f"-{_MAX_SEARCHED_COMMITS}"):
            old = marker.read_stamp(self.path, marker.text_of(history.file_at(commit, self.path) or b""))
            if old and old.intact and not old.may_be_edited and old.rendered_digest == stamp.rendered_digest:
                return old.text
        return None

    def is_misread(self, stamp: marker.Stamp) -> bool:
        """Return whether the file was changed, by a formatter or by hand, into a form that its client misreads."""
        if self.role.main or marker.digest(stamp.text) == stamp.rendered_digest:
            return False
        return bool(self._reading_problems(self.parse(stamp.text)))

    @staticmethod
    def _reading_problems(file: RoleFile) -> list[Finding]:
        rules = (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER)
        return [defect for defect in file.defects if defect.rule in rules and defect.severity is None]
