"""A Voila server that listens on loopback, makes no external requests and culls idle kernels."""

import errno
import logging
import webbrowser
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server.auth.identity import PasswordIdentityProvider, User
from jupyter_server.base.handlers import Template404
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from tornado.ioloop import IOLoop
from tornado.web import HTTPError, RedirectHandler, RequestHandler
from traitlets import Int
from traitlets.config import Config
from voila.app import Voila

from kit.hosts.server import MAX_VISITORS, NOTEBOOK_DIRECTORY

START_PATH = "/voila/render/start.ipynb"
DEFAULT_PORT = 8866

# Binder's server reads these too.
VOILA_SETTINGS = {
    "template": "turnkit",
    "allow_template_override": "NO",
    "extension_allowlist": [
        "anywidget",
        "@jupyter-widgets/jupyterlab-manager",
        "@voila-dashboards/widgets-manager8",
    ],
}
KERNEL_SETTINGS = {"cull_idle_timeout": 600, "cull_interval": 60}  # culls abandoned kernels


class AnonymousIdentityProvider(PasswordIdentityProvider):
    """Gives each page the XSRF cookie that it needs to stop its kernel as it closes."""

    def get_user(self, handler: RequestHandler) -> Any:
        handler.current_user = User("visitor")
        handler.xsrf_token  # noqa: B018 - reading it sets the cookie
        return handler.current_user


class NoDelayConnection(ZMQChannelsWebsocketConnection):
    """Sets TCP_NODELAY. Nagle's algorithm otherwise delays each small reply by 40 ms."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


class CurrentPythonSpecManager(KernelSpecManager):
    """Runs notebooks in the Python that Turnkit is installed in, whatever else is registered."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class LimitedKernelManager(AsyncMappingKernelManager):
    """Starts one kernel per open page, and responds with 503 beyond `max_kernels`."""

    max_kernels = Int(MAX_VISITORS).tag(config=True)
    starting_count = 0

    async def start_kernel(self, **options: Any) -> str:  # type: ignore[override]
        if len(self) + self.starting_count >= self.max_kernels:
            raise HTTPError(503)  # shows 503.html
        self.starting_count += 1
        try:
            return await super().start_kernel(**options)
        finally:
            self.starting_count -= 1


class VoilaServer(Voila):  # type: ignore[misc]
    def init_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = super().init_settings()
        return settings | {
            # Jupyter Server's own error pages raise an exception without its `static_path`.
            "jinja2_env": settings["voila_jinja2_env"],
            "jinja_template_vars": {"start_path": START_PATH},
            "default_handler_class": Template404,
        }

    def init_handlers(self) -> list[Any]:
        home_redirect = (
            "/(?:voila/?|voila/tree.*)?",
            RedirectHandler,
            {"url": START_PATH, "permanent": False},
        )
        allowed_files = "|".join(self.voila_configuration.file_allowlist)
        missing_patterns = [
            rf"/voila/files/(?!(?i:{allowed_files})$).*",  # a mistyped notebook redirects here
            r"/voila/templates/(?![\w-]+/static/[^/.]).*",  # Voila raises ValueError for these
        ]
        missing_routes = [(pattern, Template404) for pattern in missing_patterns]
        return [home_redirect, *missing_routes, *super().init_handlers()]

    def listen(self) -> None:
        for port in range(self.port, self.port + self.port_retries + 1):
            try:
                self.app.listen(port, self.ip)
                break
            except OSError as error:
                if error.errno != errno.EADDRINUSE or port == self.port + self.port_retries:
                    self.stop()
                    raise OSError(
                        f"Cannot use port {port}: {error.strerror}. Pick another with --port."
                    ) from None
        url = f"http://{self.ip}:{port}{START_PATH}"
        print(f"Turnkit is at {url}\nPress Ctrl-C to stop.", flush=True)
        self.ioloop = IOLoop.current()
        if self.open_browser:
            self.ioloop.run_in_executor(None, webbrowser.open, url)
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            print("\nStopping.")
        finally:
            self.stop()


def serve_notebooks(
    port: int | None,
    *,
    browser: bool,
    visitors: int = MAX_VISITORS,
    directory: str = str(NOTEBOOK_DIRECTORY),
) -> None:
    """Serve until interrupted. If `port` is None, use the first free port from DEFAULT_PORT."""
    server = VoilaServer(
        config=Config(
            VoilaConfiguration=VOILA_SETTINGS
            | {
                "kernel_spec_manager_class": CurrentPythonSpecManager,
                "multi_kernel_manager_class": LimitedKernelManager,
            },
            KernelRestarter={"restart_limit": 0},  # a restarted kernel would have no widgets
            LimitedKernelManager={"max_kernels": visitors},
            MappingKernelManager=KERNEL_SETTINGS | {"transport_encryption": "auto"},
        ),
        config_file_paths=[],  # settings meant for other Voila apps do not apply
        root_dir=directory,
        ip="127.0.0.1",
        port=port or DEFAULT_PORT,
        port_retries=0 if port else 50,
        open_browser=browser,
        log_level="ERROR",
        identity_provider_class=AnonymousIdentityProvider,
        kernel_websocket_connection_class=NoDelayConnection,
        tornado_settings={"allow_remote_access": False},
    )
    logging.getLogger("tornado").setLevel("ERROR")
    server.initialize([])
    server.start()
