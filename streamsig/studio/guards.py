"""Who may talk to the studio: a page of its own, on this computer, that knows the secret."""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src blob:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The secret is the first part of every path. A cookie would also go to other ports of this computer."""

    def __init__(self, port: int) -> None:
        self.secret, self._ticket = secrets.token_urlsafe(18), secrets.token_urlsafe(18)
        self._is_ticket_used = False
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self.address = f"http://{HOST}:{port}/{self.secret}/"
        self.launch_address = f"http://{HOST}:{port}/{self._ticket}"
        """Leads to `address` once. It is for a browser's command line, which other users can read."""

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A web page whose own name has been pointed at this computer sends that name as the host.
        if (host := request.headers.get("Host")) not in self._hosts:
            raise web.HTTPForbidden(text=f"The studio answers only at {HOST} and localhost, on its own port.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="The studio answers only its own page.")
        given, slash, _ = request.raw_path[1:].encode(errors="replace").partition(b"/")
        if secrets.compare_digest(given, self.secret.encode()):
            if slash:
                return await handler(request)
        elif secrets.compare_digest(given, self._ticket.encode()) and not self._is_ticket_used:
            self._is_ticket_used = True
        else:
            raise web.HTTPForbidden(
                text="Open the address that `streamsig studio` printed. It is new at each start."
            )
        raise web.HTTPFound(f"/{self.secret}/")


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
