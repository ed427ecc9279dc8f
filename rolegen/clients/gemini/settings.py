"""The guard's hooks in `.gemini/settings.json`, and the settings in that file that affect roles and hooks."""

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

FILE = ".gemini/settings.json"
# Gemini CLI reads settings only from the folder in which it starts, and runs hooks in that folder.
_COMMANDS = hooks.commands("gemini", root=".")
HOOKS = hooks.Hooks(
    file=FILE,
    entries={
        "BeforeTool": [
            hooks.group(_COMMANDS.blocking, matcher="^(write_file|replace)$"),
            hooks.group(_COMMANDS.silent, matcher="^(run_shell_command|invoke_agent|complete_task)$"),
        ],
        "AfterTool": [hooks.group(_COMMANDS.silent, matcher="^invoke_agent$")],
        "BeforeAgent": [hooks.group(_COMMANDS.silent)],
    },
    base={},
    has_comments=True,
    trust_step="Gemini CLI runs hooks only in a folder that you trust. With --skip-trust it does not load the guard.",
    on_stop={"AfterAgent": [hooks.group(_COMMANDS.warning)]},
)


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    if not (found := config.read_config(workspace, FILE, settings, has_comments=True)):
        return settings
    source, data = found
    hint = f"remove it from {FILE}"
    for name, override in config.table(config.table(data, "agents"), "overrides").items():
        if isinstance(override, dict) and override.get("enabled") is False:
            settings.hidden[name] = Finding(source.find(f'"{name}"'), f"the settings switch `{name}` off", hint)
    if config.table(data, "experimental").get("enableAgents") is False:
        message = "`enableAgents: false` switches every subagent off"
        settings.off.append(Finding(source.find('"enableAgents"'), message, hint))
    if config.table(data, "hooksConfig").get("enabled") is False:
        settings.hooks_off.append(Finding(source.find('"hooksConfig"'), "`hooksConfig` turns every hook off", hint))
    return settings
