"""The guard's hooks in `.gemini/settings.json`, and the settings in that file that affect roles and hooks."""

from functools import partial

from rolegen.clients import config, hooks
from rolegen.clients.base import Settings
from rolegen.core.findings import Finding
from rolegen.core.workspace import Workspace

FILE = ".gemini/settings.json"
_start = partial(hooks.command, "gemini")
HOOKS = hooks.Hooks(
    file=FILE,
    entries={
        "BeforeTool": [
            hooks.group(_start("block"), matcher="^(write_file|replace)$"),
            hooks.group(_start("allow"), matcher="^(run_shell_command|invoke_agent|complete_task)$"),
        ],
        "AfterTool": [hooks.group(_start("allow"), matcher="^invoke_agent$")],
        "BeforeAgent": [hooks.group(_start("allow"))],
    },
    base={},
    has_comments=True,
    trust_step="Gemini CLI runs hooks only in a folder that you trust. With --skip-trust it does not load the guard.",
    trust_again="The hooks have changed, so Gemini CLI shows each user its warning about project hooks again.",
    on_stop={"AfterAgent": [hooks.group(_start("warn"))]},
    failure_replies={
        "block": {"decision": "deny", "reason": hooks.MESSAGE, **hooks.WARNING_REPLY},
        "warn": hooks.WARNING_REPLY,
    },
)


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    if not (found := config.read_config(workspace, FILE, settings, has_comments=True)):
        config.stop_if_invalid(settings, "Gemini CLI", FILE)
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
    context = config.table(data, "context")
    names = config.array(context, "fileName") or [context.get("fileName")]
    settings.instructions = tuple(name for name in names if isinstance(name, str))
    return settings
