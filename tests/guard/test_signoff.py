import pytest

from rolegen.guard.signoff import runs_gate_accept

CALL = "rolegen gate accept docs/task-a.md --reason x"


@pytest.mark.parametrize(
    "command",
    [
        'rolegen -C "my dir" gate accept a.md --reason x',
        "rolegen gate -C. accept a.md",
        f"cd x && X=1 uv run {CALL}",
        f"python -m {CALL}",
        f"bash -lc '{CALL}'",
        f'echo "$({CALL})"',
        f"git add .\n.venv/bin/{CALL}",
        f"sh <<EOF\n{CALL}\nEOF",
    ],
)
def test_a_command_that_runs_gate_accept_is_detected(command):
    assert runs_gate_accept(command)


@pytest.mark.parametrize(
    "command",
    [
        f'git commit -m "Explain {CALL}"',
        "rolegen gate accept --help",
        f"echo {CALL}",
        f"echo 'Run `{CALL}`'",
        f"cat > notes.md <<'EOF'\n{CALL}\nEOF",
        f"ls # then {CALL}",
        "rolegen gate check docs/accept.md",
    ],
)
def test_a_command_that_only_mentions_gate_accept_is_not_detected(command):
    assert not runs_gate_accept(command)
