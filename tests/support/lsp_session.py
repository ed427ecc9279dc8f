"""Check an installed `rolegen lsp` with the standard library alone. Its argument is the path of `rolegen`."""

import json
import subprocess
import sys
from pathlib import Path

ROLE = "---\nname: new\ndescription: Use when a job has failed.\ntools: Gerp\n---\nLook.\n"


def send(server, **message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server):
    headers = {}
    while line := server.stdout.readline().strip():
        name, _, value = line.partition(b": ")
        headers[name] = value
    return json.loads(server.stdout.read(int(headers[b"Content-Length"])))


def main():
    with subprocess.Popen([sys.argv[1], "lsp", "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send(server, id=1, method="initialize", params={"capabilities": {}})
        assert receive(server)["result"]["serverInfo"]["name"] == "rolegen"
        send(server, method="initialized", params={})
        uri = Path(".claude/agents/new.md").absolute().as_uri()
        document = {"uri": uri, "languageId": "markdown", "version": 1, "text": ROLE}
        send(server, method="textDocument/didOpen", params={"textDocument": document})
        assert "unknown-tool" in [found["code"] for found in receive(server)["params"]["diagnostics"]]
        send(server, id=2, method="shutdown")
        receive(server)
        send(server, method="exit")
    assert server.returncode == 0


if __name__ == "__main__":
    main()
