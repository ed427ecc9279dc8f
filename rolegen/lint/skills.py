"""Check that the skills that a role's header lists do reach the role."""

import posixpath
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core.findings import Finding, Place, Related, clip, nearest
from rolegen.core.regex import regex
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end

_ONLY_FOR_PEOPLE = regex(r"""disable-model-invocation: *["']?(?i:true|yes)\b""")
_NAME = regex(r"""name: *["']?([^\s"']+)""")
# How similar, from 0 to 1, a missing skill's name must be to an existing one to be treated as a typo.
_TYPO_SIMILARITY = 0.9


def _skills_in(project: Project, folder: str) -> dict[str, Place | None]:
    """Return the commands and skills in a client's or a plugin's folder, by each name that a role can use for them.

    Each maps to the line of its header that keeps the model from using it, or to None.
    """
    workspace = project.workspace
    commands, skills = posixpath.join(folder, "commands"), posixpath.join(folder, "skills")
    paths = [(name.removesuffix(".md"), f"{commands}/{name}") for name in workspace.names_in(commands)]
    paths += [(name, f"{skills}/{name}/SKILL.md") for name in workspace.names_in(skills)]
    by_path: dict[str, Place | None] = {}
    by_header: dict[str, Place | None] = {}
    for name, path in paths:
        if source := workspace.try_read(path):
            lines = source.lines[: header_end(source.lines)]
            places = (source.place(number) for number, line in enumerate(lines, 1) if _ONLY_FOR_PEOPLE.match(line))
            by_path[name] = next(places, None)
            by_header |= {found[1]: by_path[name] for line in lines if (found := _NAME.match(line))}
    return by_header | by_path


def skills_not_loaded(project: Project) -> Iterator[Finding]:
    """Yield a finding for each listed skill that only a person may use, or that the project does not have."""
    by_folder: dict[str, dict[str, Place | None]] = {}
    files = [(role, file) for role in project.roles for file in project.as_loaded(role, "skills")]
    for role, file in [(role, file) for role, file in files if file.preloaded_skills]:
        client = CLIENTS[file.client]
        place = role.place_on(file.client, "skills")
        is_in_project = file.source.path.startswith(f"{client.layout.agents_dir}/")
        above_agents = file.source.path.rpartition("agents/")[0].rstrip("/")
        folder = posixpath.dirname(client.layout.agents_dir) if is_in_project else above_agents
        if folder not in by_folder:
            by_folder[folder] = _skills_in(project, folder)
        skills = by_folder[folder]
        for name in file.preloaded_skills:
            if cause := skills.get(name):
                message = f"{client.title} does not give `{role.name}` the skill `{clip(name)}`, "
                message += "because the skill has `disable-model-invocation`"
                hint = "remove that key from the skill, or tell the role to read the skill's file"
                yield finding(role, place, message, hint)._replace(related=(Related(cause, "the key"),), mistake=name)
            elif name not in skills and is_in_project and ":" not in name:  # `PLUGIN:NAME` is a plugin's skill
                message = f"`{role.name}` lists the skill `{clip(name)}`, "
                message += f"but there is no {folder}/skills/{clip(name)}/SKILL.md"
                if suggestion := nearest(name, skills, _TYPO_SIMILARITY):
                    yield finding(role, place, message, f"did you mean `{suggestion}`?")
                else:
                    hint = "add it or remove the name, unless it is built in, personal or from a plugin"
                    yield finding(role, place, message, hint)._replace(severity="note", mistake="missing skill")
