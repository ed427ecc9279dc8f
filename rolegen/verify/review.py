"""Layers 2 and 3: ask a model, and keep only the findings whose evidence is really there."""

import json
import re
from typing import Any, NamedTuple

from rolegen.core.files import relative
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.live import process
from rolegen.render.templates import fill
from rolegen.verify.findings import CATEGORIES, SEVERITIES, Fault, Layer
from rolegen.verify.providers import Provider

_SHORTEST_QUOTE = 4
_WORDS = {
    **dict.fromkeys(("critical", "высокая", "высокий"), "high"),
    **dict.fromkeys(("средняя", "средний"), "medium"),
    **dict.fromkeys(("низкая", "низкий"), "low"),
    **dict.fromkeys(("security", "безопасность"), "safety"),
    "полнота": "completeness",
    "согласованность": "consistency",
}


class Review(NamedTuple):
    layer: int
    name: str
    provider: Provider
    brief: str


def _answer(text: str) -> dict[str, Any] | None:
    """The last JSON object with a list of findings, whatever prose or fence stands around it."""
    decoder = json.JSONDecoder()
    for opening in reversed(list(re.finditer(r'\{\s*"', text[-1_000_000:]))[-2000:]):
        try:
            found = decoder.raw_decode(opening.string, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(found.get("findings"), list):
            return dict(found)
    return None


def _quoted_line(source: Source, quote: str, claimed: object) -> int | None:
    """The line on which the quote stands, spacing aside; of several, the one that was claimed."""
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    lines = [
        source.place_at(found.start()).line for _, found in zip(range(50), pattern.finditer(source.text), strict=False)
    ]
    return next((line for line in lines if line == claimed), lines[0] if lines else None)


def _fault(workspace: Workspace, review: Review, entry: dict[str, Any], artifacts: list[Source]) -> Fault | None:
    quote = entry.get("evidence")
    quote = quote.get("quote") if isinstance(quote, dict) else quote
    named = re.sub(r":\d+$", "", str(entry.get("file") or artifacts[0].path)).replace("\0", "")
    path = relative(workspace.resolve(named), workspace.root)
    source = next(
        (s for s in artifacts if s.path == path), None if path.startswith("../") else workspace.try_read(path)
    )
    if source is None or not isinstance(quote, str) or len(quote.strip()) < _SHORTEST_QUOTE:
        return None
    line = _quoted_line(source, quote, entry.get("line"))
    if line is None:
        return None
    severity, category = (_WORDS.get(word := str(entry.get(key)).lower(), word) for key in ("severity", "category"))
    return Fault(
        review.layer,
        review.name,
        path,
        line,
        tuple(sorted(set(re.findall(r"AC-\d+(?:\.\d+)*", str(entry.get("criteria")).upper())))),
        severity if severity in SEVERITIES else "medium",  # a finding of unclear weight needs a person
        category if category in CATEGORIES else "correctness",
        str(entry.get("message", ""))[:1000],
        quote.strip()[:500],
    )


def ask(workspace: Workspace, review: Review, artifacts: list[Source], lang: str, timeout: float) -> Layer:
    """An answer that is empty, or cannot be read, is a failed layer and never a pass."""
    prompt = fill(f"{lang}/review.md.j2", brief=review.brief.strip(), artifacts=artifacts, layer=review.layer)
    done = process.run(review.provider.command, workspace.root, None, timeout, prompt)
    who = f"{review.provider.name}, {review.provider.why}"
    answer = _answer(done.out) if done.code == 0 else None
    if answer is None or not all(isinstance(entry, dict) for entry in answer["findings"]):
        why = "its answer could not be read" if done.out.strip() else "it gave no answer"
        if done.code != 0:
            why = done.trouble
        return Layer(review.layer, review.name, "failed", f"{who}: {why}")
    if not answer["findings"] and (review.layer == 2 or not answer.get("coverage")):
        why = "it was to find at least two faults" if review.layer == 2 else "it named nothing that it covered"
        return Layer(review.layer, review.name, "failed", f"{who}: its answer is empty, and {why}")
    faults = tuple(filter(None, (_fault(workspace, review, entry, artifacts) for entry in answer["findings"][:200])))
    return Layer(review.layer, review.name, "ran", who, faults, len(answer["findings"]) - len(faults))
