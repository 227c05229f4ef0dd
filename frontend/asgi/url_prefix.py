"""Serving under a path, such as https://example.org/commons."""

from typing import Any

from frontend.asgi.body_limit import Application, Receive, Send


def under_prefix(prefix: str, application: Application) -> Application:
    """A proxy may pass the prefix on, or strip it."""

    async def prefixed(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        if "path" in scope:
            has_it = f"{scope['path']}/".startswith(f"{prefix}/")
            rest = scope["path"].removeprefix(prefix) if has_it else scope["path"]
            scope = scope | {"root_path": prefix, "path": prefix + (rest or "/")}
        await application(scope, receive, send)

    return prefixed if prefix else application
