"""The password, checked on every request and socket before Streamlit sees it."""

import asyncio
import hashlib
import hmac
import posixpath
import secrets
from urllib.parse import parse_qs

import streamlit as st
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ctxviz.runtime import access

_COOKIE = "ctxviz_pass"
_LONGEST_FORM = 4096
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>ctxviz</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<style>body{font:17px/1.5 system-ui,sans-serif;max-width:26em;margin:18vh auto;padding:0 1em}
h1{font-family:Georgia,serif}input,button{font:inherit;padding:.4em .7em}</style><h1>ctxviz</h1>"""
_FORM = """<form method="post"><p><label for="password">This server asks for the team's password.</label></p>
<input id="password" name="password" type="password" autofocus required> <button>Enter</button></form>"""
_CLOSED = """<p>This server can be reached from other machines, so it needs a password.
Set <code>CTXVIZ_PASSWORD</code> and start it again, or listen on 127.0.0.1.</p>"""


class PasswordMiddleware:
    """ASGI middleware that asks for the password, or without one admits only loopback connections."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._ticket = secrets.token_urlsafe(32)  # a restart signs everyone out
        self._guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._admits(HTTPConnection(scope)):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            response = await self._turn_away(Request(scope, receive))
            await response(scope, receive, send)

    def _admits(self, connection: HTTPConnection) -> bool:
        if connection.scope["path"] == posixpath.join(_base_path(), "_stcore/health"):
            return True
        if access.password():
            return _same(connection.cookies.get(_COOKIE, ""), self._ticket)
        # The socket's own address catches servers that Streamlit did not start; the name that the browser
        # asked for catches proxies, and sites that point their name at 127.0.0.1.
        listening = (connection.scope.get("server") or ("",))[0]
        hosts = (st.get_option("server.address") or listening, listening, connection.url.hostname or "")
        return all(access.is_loopback(host) for host in hosts)

    async def _turn_away(self, request: Request) -> Response:
        if not access.password():
            return HTMLResponse(_PAGE + _CLOSED, 403)
        if request.method != "POST":
            return HTMLResponse(_PAGE + _FORM, 401)
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LONGEST_FORM:
                return HTMLResponse(_PAGE + _FORM, 413)
        given = parse_qs(body.decode(errors="replace")).get("password", [""])[0]
        async with self._guessing:  # wrong guesses take a second each, however many come at once
            if not _same(given, access.password()):
                await asyncio.sleep(1)
                return HTMLResponse(f'{_PAGE}{_FORM}<p role="alert">That is not the password.</p>', 401)
        response = RedirectResponse(f"?{request.url.query}", 303)
        secure = request.url.scheme == "https"
        response.set_cookie(_COOKIE, self._ticket, path=_base_path(), httponly=True, secure=secure)
        return response


def _base_path() -> str:
    """The cookie is kept to it, so that other apps behind the same proxy neither see nor replace it."""
    return "/" + st.get_option("server.baseUrlPath").strip("/")


def _same(first: str, second: str) -> bool:
    return hmac.compare_digest(*(hashlib.sha256(text.encode()).digest() for text in (first, second)))
