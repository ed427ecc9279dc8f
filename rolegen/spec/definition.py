"""The definition of every key of a spec. It is used both to validate a spec and to generate the JSON Schema.

Editors show each key's description to the user, so a description has to make sense without the manual.
"""

from rolegen.core.findings import SEVERITIES
from rolegen.spec import values
from rolegen.spec.model import KINDS, LANGUAGES, WRITE_KEYWORDS
from rolegen.spec.shapes import Count, Either, Flag, Key, Many, MapOf, Record, Text, Version
from rolegen.spec.targets import CLIENT_OF_KEY, DEFAULT_TARGETS, TARGETS


def _join_as_code(names: tuple[str, ...], separator: str) -> str:
    return separator.join(f"`{name}`" for name in names)


_GLOB = Text("a glob", values.glob_fault)
_PATH = Text("a path", values.path_fault)
_WORD = Text("a word", values.word_fault)
_LINE = Text("text", values.line_fault)
_TARGETS = Many(Text("a client", choices=TARGETS), at_least=1)
_SEVERITY = Text("a severity", choices=SEVERITIES)
_RULE_IDS = Many(Text("a rule id"))
_VERSION = Key(Version(1), "The version of this file's format. It must be 1.")
_MODELS = Record(
    {
        name: Key(_LINE, f"The id of the model to use on `{name}`, or `inherit` for the main agent's model.")
        for name in TARGETS
    }
)
_OUTPUT = Record(
    {name: Key(_PATH, f"The folder for the role files of `{name}`, relative to the project root.") for name in TARGETS}
)
_ROLE_OUTPUT = Record(
    {name: Key(_PATH, f"The folder or the path of this role's file for `{name}`.") for name in TARGETS}
)
_CLIENT_KEYS = Record(
    {
        "name": Key(_LINE, "The role's name on this client."),
        "description": Key(Text("text", values.description_fault), "The role's description on this client."),
        "omit": Key(
            Many(Text("`name` or `description`", choices=("name", "description"))),
            "Keys to leave out of this client's file, because it takes them from the file's name or from its settings.",
        ),
    },
    is_open=True,
)
_REFERENCE = Text("`FILE` or `FILE#Heading`", values.line_fault)
_EMBED = Record(
    {
        "embed": Key(
            _REFERENCE,
            "A file (`FILE`) or one section of it (`FILE#Heading`) that `rolegen render` copies into the prompt.",
            missing_hint="add `embed: FILE#Heading`",
        )
    }
)

_PROMPT_PART = Record(
    {
        "file": Key(Text("a path", values.line_fault), "A file whose text is inserted at this point of the prompt."),
        "inherit": Key(
            Text("`prompt`", choices=("prompt",)),
            "`inherit: prompt` inserts the prompt of the role named by `extends`, or else the prompt under `defaults`.",
        ),
    }
)

_VERDICT = Record(
    {
        "file": Key(
            _GLOB,
            "The file that the verifier writes its verdict to: a glob such as `docs/review-*.md`, in which `*` is "
            "the task's name. Use `reply` if it gives the verdict in its reply instead. "
            "Default: the value of `write` if that is one glob, and `reply` with `write: none`.",
        ),
        "key": Key(_WORD, "The word before the colon in the verdict's first line. Default: `verdict`."),
        "pass": Key(
            Many(_WORD, at_least=1), "The words after the colon that mean that the work passed. Default: `PASS`."
        ),
        "fail": Key(
            Many(_WORD, at_least=1), "The words after the colon that mean that the work failed. Default: `FAIL`."
        ),
    }
)

_REQUESTS = Record(
    {
        "call": Key(Many(Text()), "Requests for which the main agent should call this role."),
        "skip": Key(Many(Text()), "Requests for which it should not."),
    }
)

_DELEGATION = Record(
    {
        "files": Key(Many(_PATH), "The instruction files that get the block.", "add `files: [AGENTS.md]`"),
        "roles": Key(Many(_LINE, at_least=1), "The names of the roles that the block lists. Default: all."),
    }
)

ROLE = Record(
    {
        "description": Key(
            Text("text", values.description_fault),
            'When to call this role, such as "Use when a task is ready to be built." '
            "The main agent reads this to choose a role. Required, unless it is inherited.",
        ),
        "write": Key(
            Many(Text("`none`, `anywhere` or a glob", values.write_fault, examples=WRITE_KEYWORDS), at_least=1),
            "Where the role may write (its zone): one or more globs relative to the project root, `none` or "
            "`anywhere`. A glob that starts with `!` excludes files. `undecided` keeps the client's default "
            "permissions, and `rolegen lint` reports it. Required, unless it is inherited.",
        ),
        "extends": Key(
            Text("a role's name"),
            "The name of another role. This role inherits from it every key that it does not set itself. "
            "Maps are merged one level deep; any other value, including a list, replaces the inherited one.",
        ),
        "prompt": Key(
            Many(Either("text or `{file: PATH}`", (Text(), _PROMPT_PART)), at_least=1),
            "The role's instructions, as plain text (not a template). It can also be a list of parts, which are "
            "joined by blank lines: text, `{file: PATH}` or `{inherit: prompt}`. Use either this or `prompt_file`. "
            "Lines between `<!-- rolegen: only CLIENT -->` and `<!-- rolegen: all -->` are for that client alone.",
        ),
        "prompt_file": Key(
            Text("a path", values.line_fault),
            "A file that contains the role's instructions, relative to the project root. "
            "A YAML header in the file is ignored. Use either this or `prompt`.",
        ),
        "kind": Key(
            Text("a kind", choices=KINDS),
            "The role's job. A `coordinator` hands out tasks, an `executor` does them, a `verifier` checks the work "
            "and gives a verdict, and a `reader` only reads. Default: `reader` with `write: none`, else `executor`.",
        ),
        "shell": Key(
            Flag(),
            "Whether the role may run shell commands. "
            "Default: true for executors and verifiers that may write, and with `write: undecided`; else false.",
        ),
        "model": Key(
            Either("`inherit`, a name under `models` or a map by client", (_LINE, _MODELS)),
            "The model that the role runs on: a map from client to model id, or the name of such a map under the "
            "top-level `models`. Default: `inherit`, which uses the main agent's model.",
        ),
        "rules": Key(
            Many(Either("`FILE`, `FILE#Heading` or `{embed: FILE#Heading}`", (_REFERENCE, _EMBED))),
            "The project guidelines that the role must follow, each as `FILE` or `FILE#Heading`. The prompt tells "
            "the role to open them, so it always reads the current text. `{embed: FILE#Heading}` copies the text "
            "into the prompt instead.",
        ),
        "verdict": Key(
            Either("`none` or a map", (Text("`none` or a map", choices=("none",)), _VERDICT)),
            "For a verifier: where it puts its verdict, and the format of the first line, which by default is "
            "`verdict: PASS` or `verdict: FAIL`. Use `none` if the prompt defines its own format.",
        ),
        "returns": Key(
            Text("a return contract", choices=("report", "review")),
            "The format that the role's reply must have. Use `report` (`RESULT:`, `EVIDENCE:` and so on) for a role "
            "that does work, and `review` (`VERDICT:`, `COVERAGE:` and so on) for a verifier that gives its verdict "
            "in its reply. The guard checks the reply when the role stops.",
        ),
        "requests": Key(
            _REQUESTS, "Sample requests, with which `rolegen audit --routing` tests when the main agent calls the role."
        ),
        "main": Key(
            Flag(),
            "Whether this coordinator is the main agent rather than a subagent. "
            "If so, it is rendered as a skill, and its zone is not enforced. Default: false.",
        ),
        "output": Key(
            _ROLE_OUTPUT, "The folder or the path of this role's file, by client. It overrides the top-level `output`."
        ),
        "as_written": Key(
            Many(Text("a client", choices=TARGETS)),
            "The clients whose files get only what the spec spells out. There, `write` and `shell` add no header key "
            "and no section to the prompt. `rolegen import` sets it, so that the role does not change.",
        ),
        "sections": Key(
            Flag(),
            "Whether rolegen adds its sections, such as the write zone and the verdict's format, to the prompt. "
            "Default: true.",
        ),
        "links_from": Key(
            _PATH,
            "The folder that the relative links in the prompt start from. "
            "`rolegen render` rewrites the links so that they work from each client's folder.",
        ),
        "targets": Key(
            _TARGETS,
            "The clients to render this role for. Each must be in the top-level `targets`. Default: all of those.",
        ),
        **{
            name: Key(_CLIENT_KEYS, f"Keys that only `{name}` gets. They are copied into this role's file for it.")
            for name in TARGETS
        },
    },
    misplaced_hints={
        "tools": (
            "rolegen picks the tools from `write` and `shell`; "
            f"to list them yourself, use `{CLIENT_OF_KEY['tools']}: {{tools: …}}`"
        ),
        "readonly": "use `write: none` instead",
        "sandbox_mode": "rolegen sets it from `write`",
        "name": "remove this line: a role's name is its key under `roles`",
        "color": f"put it under `{CLIENT_OF_KEY['color']}:`",
    },
)

# The keys that every role must set or inherit, each with the hint that is shown if it is missing.
REQUIRED = {
    "description": "say when to call it: `description: Use when …`",
    "write": "say where it may write: `write: [src/**]`, `write: none` or `write: anywhere`",
}

_DEFAULTS = Record(
    {name: key for name, key in ROLE.keys.items() if name != "extends"},
    misplaced_hints=ROLE.misplaced_hints | {"extends": "put it on each role that extends another"},
)

_ADD_HINT = "add shared roles with `rolegen add URL`"
_SHARED = Record(
    {
        "url": Key(_LINE, "The repository's URL or path, in any form that `git clone` accepts.", _ADD_HINT),
        "ref": Key(_LINE, "The branch or tag that `rolegen update` follows. Default: the repository's default branch."),
        "commit": Key(
            _LINE, "The commit that the roles were copied from. `rolegen add` and `rolegen update` set it.", _ADD_HINT
        ),
        "roles": Key(Many(_LINE, at_least=1), "The names of the roles to use from this repository. Default: all."),
        "policy": Key(
            Flag(),
            "Whether to also use this repository's `enforce`, `delegation`, `gate` and `lint`. A value in this spec "
            "wins over a shared one. `rolegen add --policy` sets it. Default: false.",
        ),
    }
)

# A file that defines a single role, such as one that `include` lists.
ROLE_FILE = Record(
    {
        "name": Key(
            Text("a name", values.name_fault),
            "The role's name. The generated files are named after it.",
            missing_hint="add `name: …`",
        ),
        "version": _VERSION,
        **ROLE.keys,
    },
    misplaced_hints=ROLE.misplaced_hints,
)

_SEVERITIES = Key(MapOf(_SEVERITY), "A map from a lint rule's id to the severity that its findings should have.")
_IGNORE = Key(_RULE_IDS, "The ids of the lint rules to turn off. `rolegen rules` lists the ids.")
_LINT = Record(
    {
        "select": Key(_RULE_IDS, "The ids of the only lint rules to run. `rolegen rules` lists the ids."),
        "ignore": _IGNORE,
        "severity": _SEVERITIES,
        "per_path": Key(
            MapOf(Record({"ignore": _IGNORE, "severity": _SEVERITIES})),
            "A map from a glob to the `ignore` and `severity` settings for the files that it matches.",
        ),
        "exclude": Key(Many(_GLOB), "Globs of files and nested projects that lint does not read at all."),
        "rules": Key(
            Many(_GLOB),
            "Globs of files that contain project guidelines, in addition to the usual ones such as AGENTS.md. "
            "Lint compares the roles' prompts with them. To choose lint rules, use `select` or `ignore`.",
        ),
        "known": Key(
            Many(_LINE),
            "Header keys and tool names that lint should not report as unknown. "
            "Use it for those that a client added after this release of rolegen.",
        ),
        "fail_on": Key(_SEVERITY, "The lowest severity that makes `rolegen lint` exit with 1. Default: `warning`."),
    }
)

_GATE = Record(
    {
        "tasks": Key(
            Many(_GLOB, at_least=1),
            "Globs of the task files. A task that is marked as accepted needs a passing verdict. "
            "Default: none if `covers` is set, and otherwise `docs/task-*.md`.",
        ),
        "require": Key(
            Many(_LINE, at_least=1),
            "The names of the verifiers that must each give a passing verdict. "
            "Default: the verifiers that write a verdict file, or all verifiers if none does.",
        ),
        "require_receipt": Key(
            Flag(),
            "Whether a verdict counts only if it has a receipt, which is the guard's record that the verifier "
            "itself gave it. Default: the value of `enforce`.",
        ),
        "covers": Key(
            Many(_GLOB, at_least=1),
            "Globs of the files that need a passing verdict whenever they are added, changed or deleted. "
            "A glob that starts with `!` excludes files. Default: no files.",
        ),
        "on_stop": Key(
            Flag(),
            "If true, a main agent that tries to finish after changing files under `covers` that have no passing "
            "verdict is told, once, to call the verifier. It needs `covers` and `enforce: true`. Default: false.",
        ),
        "exempt": Key(
            Many(_LINE),
            "The names or email addresses of commit authors, such as dependency bots, whose commits need no verdict. "
            "A change to this list applies once it is merged. Default: nobody.",
        ),
        "approvals": Key(
            Flag(),
            "Whether an approving review of a pull request, by someone other than its author, counts as a sign-off. "
            "Default: false.",
        ),
        "journals": Key(
            Many(_GLOB),
            "Globs of files, such as a work log, that can change after a verdict without making it stale. "
            "Default: the entries in a coordinator's `write` that have `journal` or `log` in their name.",
        ),
        "ducks": Key(
            _PATH,
            "A folder of sample work for `rolegen audit --ducks`. The verifier must fail the work in its `broken/` "
            "subfolder and pass the work in `clean/`. Default: the built-in samples.",
        ),
    }
)

_AUDIT = Record(
    {
        "conversations": Key(
            Count(),
            "The audit fails if this many of the latest conversations that edited files never called the verifier. "
            "Default: 3.",
        ),
        "commits": Key(
            Count(),
            "The audit fails if this many commits were made since the last verdict and `days` days have passed, "
            "or if there are this many commits and no verdict at all. Default: 30.",
        ),
        "days": Key(
            Count(),
            "The audit fails if this many days have passed since the last verdict and `commits` commits were made. "
            "Default: 60.",
        ),
        "passes": Key(
            Count(),
            "After this many passing verdicts in a row, the audit suggests `rolegen audit --ducks`, "
            "which tests whether the verifier fails broken work. Default: 10.",
        ),
    }
)

VERIFY = Record(
    {
        "author": Key(
            Text("a client", choices=TARGETS),
            "The client that wrote the files under review. `rolegen verify` offers another one as the reviewer. "
            "By default it is detected.",
        ),
        "peer_provider": Key(
            _LINE,
            "The client that reviews the files for faults. Append `:MODEL` to choose its model.",
        ),
        "peer_command": Key(
            Many(_LINE, at_least=1),
            "A command to run as the reviewer. It gets the prompt on standard input and prints its answer. "
            "`rolegen verify` asks for your consent before it runs a command from a project's spec.",
        ),
        "peer_model": Key(
            _MODELS,
            "The reviewer's model, by client. It is used when the author's client is also the reviewer, "
            "so choose a model other than the author's.",
        ),
    }
)

SPEC = Record(
    {
        "version": _VERSION,
        "targets": Key(
            _TARGETS, f"The clients to generate role files for. Default: {_join_as_code(DEFAULT_TARGETS, ', ')}."
        ),
        "lang": Key(
            Text("a language", choices=LANGUAGES),
            "The language of the sections that rolegen adds to each prompt. Default: `en`.",
        ),
        "include": Key(
            Many(_GLOB),
            "Globs of files that each define one more role. A YAML file has a role's keys and a `name` key. "
            "A Markdown file has them in its header, and the prompt below it.",
        ),
        "enforce": Key(
            Flag(),
            "Whether to install the guard, a hook script that checks that each role writes only where its `write` "
            "allows, and records a receipt for each verdict. Default: false.",
        ),
        "delegation": Key(
            Either("a list of files, or a map with `files` and `roles`", (_DELEGATION, Many(_PATH))),
            "Instruction files, such as AGENTS.md, in which rolegen maintains a block that tells the main agent "
            "when to call each role. The rest of each file is not changed. "
            "Use `{files: …, roles: …}` to list only some roles.",
        ),
        "models": Key(
            MapOf(_MODELS),
            "Named choices of model, each a map from client to model id. A role uses one with `model: NAME`.",
        ),
        "defaults": Key(
            _DEFAULTS, "Role keys that apply to every role, unless it sets them itself or gets them through `extends`."
        ),
        "shared": Key(
            MapOf(_SHARED),
            "Other git repositories whose roles this project uses. "
            "`rolegen add` and `rolegen update` write these entries.",
        ),
        "roles": Key(
            MapOf(ROLE, "a map from names to roles"),
            "The roles, by name. Each needs `description`, `write`, and either `prompt` or `prompt_file`.",
        ),
        "output": Key(
            _OUTPUT,
            "The folder for the role files, by client. Set it for a plugin or a collection of roles. "
            "Default: the folder that each client loads its roles from.",
        ),
        "gate": Key(_GATE, "Settings of `rolegen gate`, which checks that finished work has a passing verdict."),
        "audit": Key(_AUDIT, "Thresholds of `rolegen audit`, which checks that the verifier is still being called."),
        "verify": Key(VERIFY, "Settings of `rolegen verify`, which has another model review a plan, task or report."),
        "lint": Key(_LINT, "Settings of `rolegen lint`, which finds problems in the roles."),
    },
    misplaced_hints={"agents": "did you mean `roles`?"},
)
