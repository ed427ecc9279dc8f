from concurrent.futures import ThreadPoolExecutor

from support.hooks import edit
from support.samples import needs_posix

from rolegen.guard.kernel import journal

pytestmark = needs_posix


def test_no_entry_is_lost_after_an_incomplete_line_or_with_concurrent_hooks(guarded):
    guarded.write(journal.path_of(guarded.root), '{"time": 1, "event": "ed')
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: edit(guarded, "executor", f"src/{number}.py"), range(36)))
    assert len({record["paths"][0] for record in journal.read(guarded.root)}) == 36
