"""The Jupyter Server extension: it serves the course panel, and puts `jazzlab` on the terminal's PATH.

Installing JazzLab copies `enable.json` into Jupyter's configuration, which turns it on. This package may
import `magics` and the layers below it. The course panel asks it, for example, for `GET /jazzlab/progress`.
"""

from __future__ import annotations

import os
import sysconfig

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.web import Application

from jazzlab.server.handlers import ProgressHandler, WorkHandler


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: ServerApp) -> None:
    # By default a terminal may be a login shell, whose profile resets PATH and so hides the tools.
    path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    shell = ["env", f"PATH={path}", os.environ.get("SHELL") or "sh"]
    server.terminado_settings = {"shell_command": shell, **server.terminado_settings}


def _load_jupyter_server_extension(server: ServerApp) -> None:
    base = url_path_join(server.base_url, "jazzlab")
    routes: Application = server.web_app
    routes.add_handlers(".*$", [(f"{base}/progress", ProgressHandler), (f"{base}/work", WorkHandler)])
