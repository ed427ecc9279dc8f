"""Move the settings that all imported roles share to `defaults`, or fit new roles to the `defaults` that exist."""

from typing import Any

from rolegen.spec.targets import TARGETS

Keys = dict[str, Any]


def extract_defaults(roles: list[Keys]) -> Keys:
    """Remove from these roles the settings that they all have, and return those.

    A client's settings are compared only among the roles for that client. `write` stays with each role, so that a role
    that is added later has to state its own.
    """
    defaults = _pop_shared(roles, ["shell"])
    for client in TARGETS:
        for_client = [role for role in roles if client in role["targets"]]
        if model := _pop_shared([role.get("model", {}) for role in for_client], [client]):
            defaults.setdefault("model", {}).update(model)
        client_keys = [role.get(client, {}) for role in for_client]
        if shared := _pop_shared(client_keys, list(client_keys[0]) if client_keys else []):
            defaults[client] = shared
    for role in roles:
        _remove_empty_maps(role)
    return defaults


def _pop_shared(maps: list[Keys], keys: list[str]) -> Keys:
    """Remove and return those of `keys` that have the same value in every one of two or more maps."""
    shared = {}
    for key in keys:
        values = [each.get(key) for each in maps]
        if len(maps) > 1 and values[0] is not None and all(repr(value) == repr(values[0]) for value in values):
            shared[key] = values[0]
            for each in maps:
                del each[key]
    return shared


def override_defaults(role: Keys, defaults: Keys) -> None:
    """Add to an imported role the keys that keep `defaults` from changing its shell, models or client keys."""
    if "shell" in defaults:
        role.setdefault("shell", role["write"] != "none")
    for client in role["targets"]:
        if "model" in defaults and (not isinstance(defaults["model"], dict) or client in defaults["model"]):
            role.setdefault("model", {}).setdefault(client, "inherit")
        own = role.setdefault(client, {})
        for key, value in defaults.get(client, {}).items():
            if own.setdefault(key, None) == value:
                del own[key]
    _remove_empty_maps(role)


def _remove_empty_maps(role: Keys) -> None:
    for key in ("model", *TARGETS):
        if role.get(key) == {}:
            del role[key]
