"""What the receipts say of a verifier: who wrote its verdicts, when it last ran, and how they came out."""

from collections.abc import Iterator

from rolegen.audit.model import EVERY_CLIENT, Check, Verifier
from rolegen.core import tree
from rolegen.core.findings import plural
from rolegen.gate.proof import Receipts, committed, is_same_text
from rolegen.project.model import Project
from rolegen.runtime.kernel import files, receipts, zones
from rolegen.runtime.kernel.git import git_text


def _predates_guard(project: Project, path: str, data: bytes) -> bool:
    """A verdict that was committed before the guard came could not have left a receipt."""
    added = git_text(project.root, "log", "--diff-filter=A", "--format=%H", "-1", "--", zones.FILE)
    before = committed(project.root, f"{added}^" if added else "HEAD", path)
    return is_same_text(before, data)


def _authorship(project: Project, verifier: Verifier, glob: str, book: Receipts) -> Check:
    verdicts = {path: files.read_bytes(str(project.root), path) or b"" for path in tree.matching(project.root, glob)}
    proofs = {path: proof for path, data in verdicts.items() if (proof := book.vouch_for(verifier.name, path, data))}
    unproven = [path for path in verdicts if path not in proofs]
    is_guarded = bool(project.spec and project.spec.enforce and verifier.declared)
    foreign = [path for path in unproven if is_guarded and not _predates_guard(project, path, verdicts[path])]
    if foreign:
        detail = f"no receipt shows that `{verifier.name}` wrote {', '.join(foreign[:3])} as it stands"
        hint = "have the verifier check the work again, or sign it off yourself with `rolegen gate accept`"
        return verifier.row("authorship", "fail", detail, hint)
    if not proofs:
        detail = (
            "its verdicts were written with no guard to leave receipts" if verdicts else "it has left no verdict yet"
        )
        return verifier.row("authorship", "unknown", detail)
    remarks = {
        "signed off by a person": sum(proof.role is None for proof in proofs.values()),
        "inferred, not observed": sum(bool(proof.inferred) for proof in proofs.values()),
        "more from before the guard": len(unproven),
    }
    detail = f"receipts cover {plural(len(proofs), 'verdict')}"
    return verifier.row("authorship", "ok", detail + "".join(f"; {n} {text}" for text, n in remarks.items() if n))


def _history(verifier: Verifier, own: list[receipts.Receipt]) -> Iterator[Check]:
    if not own:
        yield verifier.row("last-run", "unknown", "there is no receipt yet")
        yield verifier.row("record", "unknown", "there is no receipt yet")
        return
    last = own[-1]
    yield verifier.row("last-run", "ok", f"{last.time[:16].replace('T', ' ')} UTC, on {last.client}")
    if failures := sum(not receipt.passed for receipt in own):
        yield verifier.row("record", "ok", f"{failures} of {plural(len(own), 'verdict')} did not pass")
    else:
        hint = "see whether it can fail at all, with `rolegen audit --ducks`"
        yield verifier.row("record", "ok", f"advice: all-PASS, in {plural(len(own), 'verdict')}", hint)


def record_checks(project: Project, verifiers: list[Verifier]) -> Iterator[Check]:
    book = Receipts(project.root)
    for verifier in {verifier.name: verifier._replace(client=EVERY_CLIENT) for verifier in verifiers}.values():
        if verifier.verdict.file:
            yield _authorship(project, verifier, verifier.verdict.file, book)
        yield from _history(verifier, book.of_role(verifier.name))
