"""Who may use the page: whoever has its token, and asks for this machine by its own name."""

import ipaddress
import secrets
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Request

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """The token is in every address and in no cookie, which other ports would get too."""

    token: str
    host: str
    any_address: bool = False
    """It listens on all of the machine's addresses."""

    def refusal(self, request: Request) -> str | None:
        host = request.headers.get("Host", "")
        if not self._is_own(host):
            return "This page is not served under that name."
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return "Other sites cannot use this page."
        given = request.args.get("token", "")
        if not secrets.compare_digest(given.encode(), self.token.encode()):
            return "Open the whole address that receiptx review has printed."
        return None

    def _is_own(self, host: str) -> bool:
        """Refuse a site that points its name at this machine. A tunnel may change the port."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if name in ("localhost", self.host.lower()):
                return True
            return ipaddress.ip_address(name).is_loopback or self.any_address
        return False
