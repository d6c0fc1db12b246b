"""The HTTP server as an ASGI application. Needs the `server` extra."""

from wellkept._core.extras import needs_extra

with needs_extra("server"):
    from wellkept._server.app import create_app
    from wellkept._server.settings import ServerSettings

__all__ = ["ServerSettings", "create_app"]
