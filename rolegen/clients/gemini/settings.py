"""`.gemini/settings.json`: how it starts the guard, and what it does to roles."""

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

FILE = ".gemini/settings.json"
# It reads settings only in the folder where it starts, and runs hooks there.
_RUN = hooks.commands("gemini", ".")
HOOKS = hooks.Hooks(
    FILE,
    {
        "BeforeTool": [
            hooks.group(_RUN.closed, matcher="^(write_file|replace)$"),
            hooks.group(_RUN.quiet, matcher="^(run_shell_command|invoke_agent|complete_task)$"),
        ],
        "AfterTool": [hooks.group(_RUN.quiet, matcher="^invoke_agent$")],
        "BeforeAgent": [hooks.group(_RUN.quiet)],
    },
    {},
    trust_step="Gemini CLI runs hooks only in a trusted folder; with --skip-trust it loads no guard.",
    on_stop={"AfterAgent": [hooks.group(_RUN.warning)]},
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
        settings.off.append(
            Finding(source.find('"enableAgents"'), "`enableAgents: false` switches every subagent off", hint)
        )
    if config.table(data, "hooksConfig").get("enabled") is False:
        settings.hooks_off.append(Finding(source.find('"hooksConfig"'), "`hooksConfig` turns every hook off", hint))
    return settings
