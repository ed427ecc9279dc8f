from support.agents import act
from support.gating import FAIL, PASS, VERDICT


def test_the_log_counts_runs_and_denials_and_reports_repeated_failures(gated):
    for verdict in (FAIL, FAIL):
        act(gated, "executor", {VERDICT: PASS})
        act(gated, "verifier", {VERDICT: verdict})
    act(gated, "verifier", {"docs/review-b.md": PASS})
    log = gated.ok("gate", "log", "--format", "json").json
    assert (log["runs"], log["denials"]) == ({"executor": 2, "verifier": 3}, {"executor": 2})
    assert (log["share_not_passed"], log["multiplier"]) == (0.667, 2.5) and log["median_seconds_to_verdict"] is not None
    assert f"Escalate: {VERDICT} failed 2 times in a row, for the same reason" in gated.ok("gate", "log").out
