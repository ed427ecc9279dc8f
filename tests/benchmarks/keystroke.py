"""Time from a keystroke to its findings in `rolegen lsp`. Linux only."""

import argparse
import asyncio
import statistics
import sys
import time
from pathlib import Path

from lsprotocol import types
from pytest_lsp import ClientServerConfig

TYPED = "Read `docs/release-steps.md` and call `check_release_notes` before you run `make test`. "


def megabytes(process_id):
    return int(Path(f"/proc/{process_id}/statm").read_text().split()[1]) * 4096 / 2**20


async def until_findings(client, uri):
    """Return the seconds until the server sends the findings of this file."""
    start = time.perf_counter()
    client.diagnostics.pop(uri, None)
    while uri not in client.diagnostics:
        await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return time.perf_counter() - start


async def measure(files, keystrokes):
    """Open the files, and type a list item into the middle of the last one. Return the median milliseconds."""
    client = await ClientServerConfig([sys.executable, "-m", "rolegen", "lsp"]).start()
    session = types.InitializeParams(capabilities=types.ClientCapabilities())
    await client.initialize_session(session)
    first_run = 0
    for file in files:
        uri, text = file.resolve().as_uri(), file.read_text("utf-8")
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 0, text)))
        first_run += await until_findings(client, uri)
    middle = text.index("\n", len(text) // 2)
    times, memory = [], []
    for count in range(1, keystrokes + 1):
        changed = f"{text[:middle]}\n- {(TYPED * count)[:count]}{text[middle:]}"
        document = types.VersionedTextDocumentIdentifier(version=count, uri=uri)
        changes = [types.TextDocumentContentChangeWholeDocument(changed)]
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        times.append(1000 * await until_findings(client, uri))
        memory.append(megabytes(client._server.pid))
    await client.shutdown_session()
    await client.stop()
    print(
        f"{files[-1].name}: first run {first_run:.1f} s; keystroke median {statistics.median(times):.0f} ms, "
        f"95% {statistics.quantiles(times, n=20)[-1]:.0f} ms, slowest {max(times):.0f} ms; "
        f"memory {memory[len(memory) // 10]:.0f} MB, then {memory[-1]:.0f} MB"
    )
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="the files to open; the typing goes into the last one")
    parser.add_argument("--keystrokes", type=int, default=100)
    options = parser.parse_args()
    asyncio.run(measure(options.files, options.keystrokes))


if __name__ == "__main__":
    main()
