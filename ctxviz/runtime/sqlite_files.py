"""Naming a SQLite file by a URI, which is the only way to give it options."""

from pathlib import PurePath
from urllib.parse import urlencode


def sqlite_uri(path: PurePath, **options: str | int) -> str:
    """SQLite refuses a host in a URI, so a Windows network path keeps its server in the path: file:////server/share."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?{urlencode(options)}" if options else uri
