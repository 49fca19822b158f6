"""Who may reach the server, who may write to it, and what its pages may load."""

import hashlib
import secrets
import socket
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eurovoc_kg.graph.locks import READ_ONLY
from eurovoc_kg.web.options import (
    LARGEST_BODY,
    LARGEST_UPLOAD,
    UPLOADS,
    ServerOptions,
    ip_address,
    too_large,
)
from eurovoc_kg.web.site import site_of

TOKEN_COOKIE = "eurovoc_kg_access"
SIGN_IN = "Sign in to make changes."
OWN_FILES_ONLY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'self'"
)
WITH_INLINE_CODE = OWN_FILES_ONLY.replace("'self'", "'self' 'unsafe-inline'", 1)


class Guard:
    """Checks the Host and a body's size, and allows cross-origin requests only to the APIs."""

    def __init__(self, app: ASGIApp, options: ServerOptions) -> None:
        self._app = app
        own = () if options.is_private else (options.host, socket.gethostname(), *options.names)
        self._names = {name.lower() for name in ("localhost", *own)}
        # /v1 and /reconcile reveal no documents, and their specifications require open CORS.
        public = CORSMiddleware(app, ["*"], ["GET", "POST"], ["*"])
        chosen = CORSMiddleware(app, options.origins, ["GET", "POST"], ["*"])
        self._shared = {"v1": public, "reconcile": public, "sparql": chosen}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        policy = WITH_INLINE_CODE if scope["path"] == "/docs" else OWN_FILES_ONLY

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Content-Security-Policy", policy)
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Referrer-Policy"] = "same-origin"
            await send(message)

        app = self._shared.get(scope["path"].lstrip("/").partition("/")[0], self._app)
        if not self._is_ours(Headers(scope=scope).get("host", "")):
            app = PlainTextResponse("Unknown host. Name it with `serve --allow-host`.", 400)
        limit = LARGEST_UPLOAD if scope["path"] == UPLOADS else LARGEST_BODY
        return await app(scope, _limited(receive, limit), send_guarded)

    def _is_ours(self, host: str) -> bool:
        """Whether the Host is an allowed name or an IP address. This stops DNS rebinding."""
        name = host if host.endswith("]") else host.rpartition(":")[0] or host
        return name.lower() in self._names or ip_address(name) is not None


def _limited(receive: Receive, limit: int) -> Receive:
    """`receive` with a size limit. Starlette's own limit would reply without our message."""
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise HTTPException(413, too_large(limit))
        return message

    return receive_limited


def token_cookie(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def is_token(request: Request, cookie: str) -> bool:
    token = site_of(request).options.token
    return token is not None and secrets.compare_digest(
        cookie.encode(), token_cookie(token).encode()
    )


def is_admitted(request: Request) -> bool:
    """Whether the visitor has the token or, if there is none, is at the server's own machine."""
    options = site_of(request).options
    if options.token is not None:
        scheme, _, sent = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and is_token(request, token_cookie(sent)):
            return True
        return is_token(request, request.cookies.get(TOKEN_COOKIE, ""))
    is_relayed = "forwarded" in request.headers or "x-forwarded-for" in request.headers
    return options.is_private and not is_relayed


def write_refusal(request: Request) -> str:
    """Why this visitor may not write; empty if they may."""
    options = site_of(request).options
    if options.read_only:
        return "This server is read-only."
    if not options.is_writable:
        return READ_ONLY
    if is_admitted(request):
        return ""
    if options.token is not None:
        return SIGN_IN
    return "Other machines can reach this server, so it is read-only until it has a token."


def same_origin(request: Request) -> None:
    if urlsplit(request.headers.get("origin", "")).netloc != request.headers["host"]:
        raise HTTPException(403, "Changes are taken only from this server's own pages.")
