"""Render one role for one client, and compare the result with the file that is there."""

from dataclasses import dataclass

from rolegen.clients import header
from rolegen.clients.base import Context, RoleFile
from rolegen.clients.protocol import Client
from rolegen.compare import content_digest
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, refusal
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.project.history import History
from rolegen.project.layout import role_folder, role_path
from rolegen.prose import links
from rolegen.render.prompt import full_prompt
from rolegen.render.templates import EARLIER_WORDING
from rolegen.spec.model import Role, Spec


@dataclass(frozen=True, slots=True, eq=False)
class RoleOutput:
    """The file that a role is rendered to for one client."""

    spec: Spec
    role: Role
    client: Client

    @property
    def path(self) -> str:
        return role_path(self.client, self.role)

    def render(self, whole_prompt: str | None = None, as_0_1: bool = False) -> str:
        """Return the file's text, without a marker. Raises `Refusal` if the client would misread it.

        A caller that renders for several clients can pass the result of `full_prompt`, which is the same for all.
        """
        spec, role = self.spec, self.role
        prompt = whole_prompt or full_prompt(spec, role, spec.verdict_files)
        if role.links_from:
            prompt = links.rebase(prompt, spec.workspace, role.links_from, role_folder(self.client, role))
        if role.main:  # The main agent's role is written as a skill, which has the same format on every client.
            fields = {"name": role.name, "description": role.description}
            return header.document(fields, prompt, header.one_line_without_dashes)
        earlier_render = self.client.format.render_as_0_1 if as_0_1 else None
        text = (earlier_render or self.client.format.render)(role, prompt)
        loaded = self._parse(text)
        other_way = f"leave `{self.client.name}` out of the role's `targets`"
        for defect in self._reading_problems(loaded):
            message = f"{self.client.title} would misread `{role.name}`: {defect.message}"
            raise refusal(message, f"{defect.help or 'reword it'}; or {other_way}", role.place(self.client.name))
        problems = []
        if loaded.name != role.name or loaded.description.split() != role.description.split():
            problems.append("its name or description changes when the file is parsed")
        if loaded.prompt.text.strip() != prompt.strip():
            problems.append("its prompt changes when the file is parsed")
        if problems:
            message = f"{self.client.title} would misread `{role.name}`: {problems[0]}"
            raise refusal(message, f"reword it, or {other_way}", role.place(self.client.name))
        return text

    def render_as_earlier_release(self) -> str:
        """For earlier releases: return the text that they wrote for this role."""
        text = self.render(full_prompt(self.spec, self.role, self.spec.verdict_files, EARLIER_WORDING), as_0_1=True)
        return text.replace(f"\n{header.KEEP_ON_ONE_LINE}\ndescription: ", "\ndescription: ", 1)

    def original(self, stamp: marker.Stamp) -> str | None:
        """Return the text that rolegen wrote with this marker, or None if neither the spec nor git's HEAD has it."""
        for render in (self.render, self.render_as_earlier_release):
            text = render()
            if marker.digest(text) == stamp.rendered_digest:
                return text
        committed_bytes = History(self.spec.workspace).file_at("HEAD", self.path) or b""
        committed = marker.read_stamp(self.path, marker.text_of(committed_bytes))
        if committed and committed.intact and not committed.is_uncertain:
            return committed.text if committed.rendered_digest == stamp.rendered_digest else None
        return None

    def checked(self, stamp: marker.Stamp) -> marker.Stamp:
        """For earlier releases: return the marker, with an uncertain `intact` checked against the original text."""
        if not stamp.is_uncertain:
            return stamp
        original = self.original(stamp)
        if original is None:
            return stamp._replace(intact=False)
        is_same = content_digest(self.path, original) == content_digest(self.path, stamp.text)
        return stamp._replace(intact=is_same, is_uncertain=False)

    def is_misread(self, stamp: marker.Stamp) -> bool:
        """Return whether the file was changed, by a formatter or by hand, into a form that its client misreads."""
        if self.role.main or marker.digest(stamp.text) == stamp.rendered_digest:
            return False
        return bool(self._reading_problems(self._parse(stamp.text)))

    def _parse(self, text: str) -> RoleFile:
        return self.client.format.parse(Source(self.path, text), Context(self.spec.lint.known))

    @staticmethod
    def _reading_problems(file: RoleFile) -> list[Finding]:
        rules = (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER)
        return [defect for defect in file.defects if defect.rule in rules]
