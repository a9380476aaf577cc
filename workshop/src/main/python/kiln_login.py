"""JupyterHub's log-in for a workshop. A browser is one person's at a time."""

import hmac
import re
from typing import Any

from jupyterhub import orm
from jupyterhub.auth import Authenticator
from jupyterhub.handlers.login import LoginHandler

import kiln_launch
from kiln_progress import record

MAX_NAME_CHARS = 60


class CodeAuthenticator(Authenticator):  # type: ignore[misc]
    """Takes a code as people copy it from paper: in any case, with or without its hyphens."""

    def get_handlers(self, app: Any) -> list[Any]:
        return [("/login", SeatLoginHandler)]

    async def authenticate(self, handler: Any, data: dict[str, str]) -> str | None:
        name = data.get("username", "").strip().lower()
        code = kiln_launch.settings()["codes"].get(name)
        if not (code and hmac.compare_digest(plain(code), plain(data.get("password", "")))):
            return None
        if handler.current_user and handler.current_user.name != name:
            await log_out(handler, handler.current_user)
        seat, person = kiln_launch.settings()["seats"].get(name), data.get("person", "").strip()
        if seat and person:
            record(seat["progress"], name=person[:MAX_NAME_CHARS])
        # For gate.mjs. It outlasts the hub's own cookie.
        handler.set_cookie(
            "kiln-seat", name, expires_days=365, httponly=True, secure=handler.request.protocol == "https"
        )
        return name


class SeatLoginHandler(LoginHandler):  # type: ignore[misc]
    async def get(self) -> None:
        """Someone else's link asks for their code. The hub would go on as whoever is logged in."""
        wanted = self.get_argument("username", "").lower()
        if wanted and self.current_user and self.current_user.name != wanted:
            await self.finish(await self._render(username=wanted))
        else:
            await super().get()


async def log_out(handler: Any, user: Any) -> None:
    """The open tabs of this browser hold tokens of their own, and sockets."""
    handler.db.query(orm.APIToken).filter_by(user_id=user.id, session_id=handler.get_session_cookie()).delete()
    handler.db.commit()
    if user.spawner.active and not user.spawner.pending:
        await handler.stop_single_user(user)


def plain(code: str) -> bytes:
    return re.sub(r"[\s-]", "", code).lower().encode()
