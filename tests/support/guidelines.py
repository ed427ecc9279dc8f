"""Layouts of guideline files, and which of them each client loads. Each file holds a word that names it."""

import re

OVERRIDE, AGENTS, CLAUDE, GEMINI = "AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"
CLAUDE_SETTINGS, CODEX_SETTINGS = ".claude/settings.json", ".codex/config.toml"
IMPORTS = "ZZtop @i1.md `@a.md`\n\n<!-- ZZcomment @b.md -->\n```\n@a.md\n```\n"
CHAIN = {"a.md": "ZZa", "b.md": "ZZb", **{f"i{n}.md": f"ZZ{n} @i{n + 1}.md" for n in range(1, 7)}}
RULES = {".claude/rules/a.md": "ZZrule", ".claude/rules/b.md": "---\npaths: [src/**]\n---\nZZscoped"}

# The client, the files, and the words that reach its model.
CASES = [
    ("claude", {AGENTS: "ZZa", CLAUDE: "ZZc", **RULES}, "c rule"),
    ("claude", {AGENTS: "ZZa", CLAUDE: "", OVERRIDE: "ZZo", **RULES}, "a rule"),
    ("claude", {AGENTS: "ZZa", "CLAUDE.local.md": "ZZl"}, "l"),
    ("claude", {AGENTS: "ZZa", ".claude/CLAUDE.md": "ZZc @../AGENTS.md"}, "c a"),
    ("claude", {CLAUDE: IMPORTS, **CHAIN}, "top 1 2 3 4"),
    ("claude", {AGENTS: "ZZa", CLAUDE: "ZZc", CLAUDE_SETTINGS: '{"claudeMdExcludes": ["**/CLAUDE.md"]}'}, "a"),
    ("claude", {CLAUDE: "ZZc", CLAUDE_SETTINGS: '{"claudeMdExcludes": ["CLAUDE.md"]}'}, "c"),
    ("claude", {CLAUDE: "ZZc", CLAUDE_SETTINGS: '{"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}'}, ""),
    ("claude", {CLAUDE: "ZZc".encode("utf-16")}, ""),
    ("codex", {AGENTS: "ZZa", OVERRIDE: "ZZo", CLAUDE: "ZZc"}, "o"),
    ("codex", {AGENTS: "ZZa", OVERRIDE: ""}, ""),
    ("codex", {AGENTS: IMPORTS, **CHAIN}, "top comment"),
    ("codex", {AGENTS: "ZZa " + "я" * 16_380 + " ZZb ZZc"}, "a b"),
    ("codex", {AGENTS: "ZZa ZZb", CODEX_SETTINGS: "project_doc_max_bytes = 4"}, "a"),
    ("codex", {CLAUDE: "ZZc", CODEX_SETTINGS: 'project_doc_fallback_filenames = ["CLAUDE.md"]'}, "c"),
    ("codex", {CODEX_SETTINGS: 'developer_instructions = "ZZd"'}, "d"),
    ("copilot", {AGENTS: "ZZs", CLAUDE: "ZZc @a.md", GEMINI: "ZZg @b.md", **CHAIN, **RULES}, "s c a g rule"),
    ("gemini", {AGENTS: "ZZx", GEMINI: IMPORTS, **CHAIN}, "top comment 1 2 3 4 5 b"),
    (
        "gemini",
        {"A.md": "ZZa", GEMINI: "ZZg", ".gemini/settings.json": '{"context": {"fileName": "A.md"}}'},
        "a g",
    ),
    ("opencode", {AGENTS: "ZZa @CLAUDE.md", CLAUDE: "ZZc"}, "a"),
    ("opencode", {CLAUDE: "ZZc", "docs/d.md": "ZZd", "opencode.json": '{"instructions": ["docs/*.md"]}'}, "c d"),
]


def words_in(text):
    return set(re.findall(r"ZZ(\w+)", text))
