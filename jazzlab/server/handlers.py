"""The requests of the course panel. Each needs the same rights as reading or writing the server's files."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from jazzlab.course import backup
from jazzlab.course.progress import is_course, read_progress
from jazzlab.display.progress import progress_view
from jazzlab.errors import JazzLabError

T = TypeVar("T")


class _CourseHandler(APIHandler):
    auth_resource = "contents"

    @property
    def served(self) -> Path:
        return Path(self.settings["server_root_dir"]).expanduser()

    async def in_course(self, job: Callable[[Path], T]) -> T:
        """Runs `job` in a thread, on the course in the served folder or directly under it."""
        root = next(filter(is_course, (self.served, *sorted(self.served.glob("[!.]*/")))), None)
        try:
            if root is None:
                raise JazzLabError(
                    "there is no course here", hint="Run jazzlab start --copy-only in a terminal."
                )
            return await asyncio.to_thread(job, root)
        except (JazzLabError, OSError) as error:
            self.set_status(400)
            raise web.Finish({"message": str(error)}) from None


class ProgressHandler(_CourseHandler):
    @web.authenticated
    @authorized
    async def get(self) -> None:
        view = await self.in_course(lambda root: progress_view(read_progress(root), self.served))
        await self.finish({"html": view.html})


class WorkHandler(_CourseHandler):
    @web.authenticated
    @authorized
    async def get(self) -> None:
        await self.finish(await self.in_course(backup.pack), set_content_type="application/zip")

    @web.authenticated
    @authorized
    async def post(self) -> None:
        await self.finish(await self.in_course(self._restore))

    def _restore(self, root: Path) -> dict[str, object]:
        restored = backup.restore(root, self.request.body)
        written = [(root / name).relative_to(self.served).as_posix() for name in restored.written]
        return {"written": written, "beside": restored.beside, "attempts": restored.attempts}
