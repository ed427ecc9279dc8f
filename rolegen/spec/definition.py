"""Every key of a spec. Validation and the JSON Schema both come from here."""

from rolegen.core.findings import SEVERITIES
from rolegen.spec import values
from rolegen.spec.model import KINDS, LANGUAGES, WRITE_WORDS
from rolegen.spec.shapes import Count, Either, Flag, Key, Many, MapOf, Record, Text, Version
from rolegen.spec.targets import DEFAULT_TARGETS, OWNER_OF_KEY, REVIEWERS, TARGETS


def _listed(names: tuple[str, ...], separator: str) -> str:
    return separator.join(f"`{name}`" for name in names)


_GLOB = Text("a glob", values.glob_fault)
_PATH = Text("a path", values.path_fault)
_WORD = Text("a word", values.word_fault)
_LINE = Text("text", values.line_fault)
_TARGETS = Many(Text("a client", choices=TARGETS), at_least=1)
_SEVERITY = Text("a severity", choices=SEVERITIES)
_RULE_IDS = Many(Text("a rule id"))
_MODELS = Record({name: Key(_LINE, f"The model id for {name}, or `inherit`.") for name in TARGETS})
_OUTPUT = Record({name: Key(_PATH, f"The folder for {name}'s role files.") for name in TARGETS})
_REFERENCE = Text("`FILE` or `FILE#Heading`", values.line_fault)
_EMBED = Record({"embed": Key(_REFERENCE, "Copied at render time.", "add `embed: FILE#Heading`")})

_PART = Record(
    {
        "file": Key(Text("a path", values.line_fault), "A file that holds this part."),
        "inherit": Key(
            Text("`prompt`", choices=("prompt",)), "The prompt of the role that it extends, or the default."
        ),
    }
)

_VERDICT = Record(
    {
        "file": Key(_GLOB, "A glob whose `*` is the task's name, or `reply`."),
        "key": Key(_WORD, "The word before the colon in the first line. Default: `verdict`."),
        "pass": Key(Many(_WORD, at_least=1), "The values that open the gate. Default: `PASS`."),
        "fail": Key(Many(_WORD, at_least=1), "The values that close it. Default: `FAIL`."),
    }
)

ROLE = Record(
    {
        "description": Key(
            Text("text", values.description_fault),
            "The call condition: when this role is to be called.",
        ),
        "write": Key(
            Many(Text("`none`, `anywhere` or a glob", values.write_fault, examples=WRITE_WORDS), at_least=1),
            "Where the role may write: globs from the project root, `none`, `anywhere` or `undecided`.",
        ),
        "extends": Key(Text("a role's name"), "The role that gives it every key which it does not set itself."),
        "prompt": Key(
            Many(Either("text or `{file: PATH}`", (Text(), _PART)), at_least=1),
            "The role's instructions, or a list of their parts. Plain text, never a template.",
        ),
        "prompt_file": Key(Text("a path", values.line_fault), "A file that holds the prompt."),
        "kind": Key(Text("a kind", choices=KINDS), "Default: `reader` if `write: none`, else `executor`."),
        "shell": Key(Flag(), "Whether it may run commands. Default: true for executors and verifiers that write."),
        "model": Key(
            Either("`inherit`, a name under `models` or a map by client", (_LINE, _MODELS)),
            "`inherit`, a map by client, or the name of such a map under `models`.",
        ),
        "rules": Key(
            Many(Either("`FILE`, `FILE#Heading` or `{embed: FILE#Heading}`", (_REFERENCE, _EMBED))),
            "Rules that the role is told to open, so that they cannot drift.",
        ),
        "verdict": Key(
            Either("`none` or a map", (Text("`none` or a map", choices=("none",)), _VERDICT)),
            "A verifier's verdict: its file and its first line. `none` where the prompt has its own format.",
        ),
        "returns": Key(
            Text("a return contract", choices=("report", "review")),
            "The contract that its reply is held to: `report` for work, `review` for a replied verdict.",
        ),
        "main": Key(Flag(), "For a coordinator that is the main agent: rendered as a skill."),
        "output": Key(_OUTPUT, "Overrides the top-level `output` for this role."),
        "links_from": Key(_PATH, "The folder that the prompt's relative links start from. Render adjusts them."),
        "targets": Key(_TARGETS, "Narrows the top-level list."),
        **{name: Key(MapOf(), f"Keys of {name}'s own, passed through.") for name in TARGETS},
    },
    elsewhere={
        "tools": (
            "rolegen picks the tools from `write` and `shell`; "
            f"for a list of your own use `{OWNER_OF_KEY['tools']}: {{tools: …}}`"
        ),
        "readonly": "say `write: none`",
        "sandbox_mode": "rolegen sets it from `write`",
        "name": "the key that the role stands under is its name: remove this line",
        "color": f"put it under `{OWNER_OF_KEY['color']}:`",
    },
)

# What a role must have, of its own or by inheritance, with the help for each.
REQUIRED = {
    "description": "say when to call it: `description: Use when …`",
    "write": "say where it may write: `write: [src/**]`, `write: none` or `write: anywhere`",
}

_DEFAULTS = Record(
    {name: key for name, key in ROLE.keys.items() if name != "extends"},
    ROLE.elsewhere | {"extends": "put it on each role that extends another"},
)

_SHARED = Record(
    {
        "url": Key(_LINE, "The repository, as git takes it.", "bring roles in with `rolegen add URL`"),
        "ref": Key(_LINE, "The branch or tag that `rolegen update` follows. Default: the repository's own."),
        "commit": Key(_LINE, "The pin.", "bring roles in with `rolegen add URL`"),
        "roles": Key(Many(_LINE, at_least=1), "The roles to take. Default: all."),
    }
)

ROLE_FILE = Record(
    {
        "name": Key(Text("a name", values.name_fault), "The role's name.", "add `name: …`"),
        "version": Key(Version(1), "The version of the format."),
        **ROLE.keys,
    },
    ROLE.elsewhere,
)

_SEVERITIES = Key(MapOf(_SEVERITY), "A severity for each rule id.")
_IGNORE = Key(_RULE_IDS, "Rules that do not run.")
_LINT = Record(
    {
        "select": Key(_RULE_IDS, "Run these rules only."),
        "ignore": _IGNORE,
        "severity": _SEVERITIES,
        "per_path": Key(
            MapOf(Record({"ignore": _IGNORE, "severity": _SEVERITIES})),
            "Ignores and severities for the files that a glob matches.",
        ),
        "exclude": Key(Many(_GLOB), "Files and nested projects that are not read at all."),
        "rules": Key(Many(_GLOB), "More files that hold the project's rules."),
        "known": Key(Many(_LINE), "Keys and tools that a client has gained since this release."),
        "fail_on": Key(_SEVERITY, "The lowest severity that exits 1. Default: `warning`."),
    }
)

_GATE = Record(
    {
        "tasks": Key(Many(_GLOB, at_least=1), "The task files. Default: `docs/task-*.md`."),
        "require": Key(Many(_LINE, at_least=1), "The verifiers that a task needs. Default: those with a verdict file."),
        "require_receipt": Key(Flag(), "Whether a verdict with no receipt fails. Default: as `enforce`."),
        "covers": Key(Many(_GLOB, at_least=1), "Files that need a passing verdict whenever they change."),
        "on_stop": Key(Flag(), "Send the main agent back once if it stops over covered work that has not passed."),
        "journals": Key(Many(_GLOB), "Files that never make a verdict stale. Default: the coordinator's journal."),
        "ducks": Key(_PATH, "A folder that holds `broken/` and `clean/`, for `audit --ducks`."),
    }
)

_AUDIT = Record(
    {
        "conversations": Key(Count(), "This many that edit files and never call the verifier fail. Default: 3."),
        "commits": Key(Count(), "This many with no verdict fail, once `days` have passed too. Default: 30."),
        "days": Key(Count(), "How long work may go on with no verdict. Default: 60."),
        "passes": Key(Count(), "This many in a row bring the advice to try a duck. Default: 10."),
    }
)

VERIFY = Record(
    {
        "author": Key(Text("a client", choices=TARGETS), "The client that wrote the artifacts."),
        "peer_provider": Key(
            _LINE, f"The adversarial reviewer: {_listed(REVIEWERS, ' or ')}, with an optional `:MODEL`."
        ),
        "peer_command": Key(Many(_LINE, at_least=1), "A reviewer's command: prompt on stdin, answer on stdout."),
        "peer_model": Key(_MODELS, "Another model of the same vendor, for when only one client is installed."),
    }
)

SPEC = Record(
    {
        "version": Key(Version(1), "The version of the format."),
        "targets": Key(_TARGETS, f"The clients to render for. Default: {_listed(DEFAULT_TARGETS, ', ')}."),
        "lang": Key(Text("a language", choices=LANGUAGES), "The language of the sections that rolegen adds."),
        "include": Key(Many(_GLOB), "Files that each hold one role, with a `name` key."),
        "enforce": Key(Flag(), "Install the guard that holds roles to their zones."),
        "delegation": Key(Many(_PATH), "Files that keep a marked block saying whom to call when."),
        "models": Key(MapOf(_MODELS), "Named model tiers, each a map by client."),
        "defaults": Key(_DEFAULTS, "Keys for every role that does not set them."),
        "shared": Key(MapOf(_SHARED), "Other repositories whose roles are used here. `rolegen add` writes it."),
        "roles": Key(MapOf(ROLE, "a map from names to roles"), "The roles, by name."),
        "output": Key(
            _OUTPUT,
            "Other folders than the clients' own, for plugins and collections.",
        ),
        "gate": Key(_GATE, "Settings of `rolegen gate`."),
        "audit": Key(_AUDIT, "The limits of `rolegen audit`."),
        "verify": Key(VERIFY, "Settings of `rolegen verify`."),
        "lint": Key(_LINT, "Settings of `rolegen lint`."),
    },
    elsewhere={"agents": "did you mean `roles`?"},
)
