"""A server of public data on loopback, and a catalogue that knows no other."""

import hashlib
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ctxviz.data.catalogue import PublicData

CONTENT = b"word,sentence\n" + b"".join(b"bank,The bank on street %d shut.%s\n" % (n, b" " * 2000) for n in range(100))


def entry_at(port):
    checksums = {"banks.csv": hashlib.sha256(CONTENT).hexdigest()}
    return PublicData("Banks", "A test set.", "ctxviz's tests", "CC0", f"http://127.0.0.1:{port}/", checksums)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        self.send_response(server.status or (206 if start else 200))
        self.send_header("Content-Length", str(len(server.content) - start))
        self.end_headers()
        self.wfile.write(server.content[start : server.breaks_at])

    def log_message(self, *arguments):
        pass


@contextmanager
def publishing():
    """Set `content`, `status` or `breaks_at` to make it misbehave; `starts` has where each request began."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.content, server.status, server.breaks_at, server.starts = CONTENT, None, None, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def closed_port():
    """Held, so that nothing else can listen there."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]
