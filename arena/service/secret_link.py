"""The secret without which a server beyond loopback answers nothing."""

import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response

Proceed = Callable[[Request], Awaitable[Response]]

_KEY = "secret"
_REFUSAL = "This server opens only by the link that it printed when it started."


class SecretLink:
    """A secret that is drawn for one server. A browser that has shown it keeps it as a cookie."""

    def __init__(self, port: int) -> None:
        self._secret = secrets.token_urlsafe(24)
        self._cookie = f"arena-{port}"  # as all the ports of a host share their cookies
        self.query = f"?{_KEY}={self._secret}"

    async def admit(self, request: Request, proceed: Proceed) -> Response:
        """Answer a request that has the secret, and refuse any other."""
        linked = self._matches(request.query_params.get(_KEY))
        if not (linked or self._matches(request.cookies.get(self._cookie))):
            return PlainTextResponse(_REFUSAL, 403)
        if not linked:
            return await proceed(request)
        is_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
        # A page never has the secret in its address, which a projector or a referrer would show.
        response = RedirectResponse(_without_secret(request)) if is_page else await proceed(request)
        response.set_cookie(self._cookie, self._secret, httponly=True, samesite="lax")
        return response

    def _matches(self, shown: str | None) -> bool:
        return secrets.compare_digest((shown or "").encode(errors="replace"), self._secret.encode())


def _without_secret(request: Request) -> str:
    query = urlencode([item for item in request.query_params.multi_items() if item[0] != _KEY])
    path = quote(request.scope["path"].lstrip("/"))  # two slashes would name another site
    return f"/{path}?{query}" if query else f"/{path}"
