"""A real JupyterHub on loopback, and a learner who talks to it as JupyterLab does. See classroom.py."""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil
from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

# Every process that the hub starts inherits this, so one that has lost its parent is still found.
MARK = "JAZZLAB_CLASSROOM"
SECONDS = 600


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Hub:
    def __init__(self, folder):
        self.folder, self.address, self.token = folder, free_address(), secrets.token_hex(16)
        scopes = ["admin:users", "admin:servers", "access:servers"]
        configuration = {
            "JupyterHub": {
                "bind_url": f"http://{self.address}",
                "hub_bind_url": f"http://{free_address()}",
                "authenticator_class": "null",
                "spawner_class": "simple",
                "services": [{"name": "class", "api_token": self.token}],
                "load_roles": [{"name": "class", "services": ["class"], "scopes": scopes}],
                "tornado_settings": {"slow_spawn_timeout": 0},
            },
            "ConfigurableHTTPProxy": {"api_url": f"http://{free_address()}"},
            "SimpleLocalProcessSpawner": {
                "home_dir_template": f"{folder}/{{username}}",
                "cmd": [str(Path(sys.executable).with_name("jupyterhub-singleuser"))],
                # With no container each, servers that start together can pick the same port for a kernel.
                "args": ["--allow-root", "--KernelManager.transport=ipc"],
                "environment": {"JUPYTER_RUNTIME_DIR": str(folder / "run")},  # A socket's path must be short.
                "ip": "127.0.0.1",
                "env_keep": ["PATH", "LANG", MARK, "JAZZLAB_TOOLCHAIN"],
                "http_timeout": SECONDS,
            },
        }
        (folder / "hub.json").write_text(json.dumps(configuration))
        with (folder / "hub.log").open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "jupyterhub", "--config", "hub.json"],
                cwd=folder,
                env=os.environ | {MARK: str(folder)},
                stdout=log,
                stderr=log,
            )

    def request(self, path, scheme="http", **options):
        headers = {"Authorization": f"token {self.token}"}
        return HTTPRequest(
            f"{scheme}://{self.address}{path}",
            headers=headers,
            connect_timeout=SECONDS,
            request_timeout=SECONDS,
            **options,
        )

    async def ask(self, path, method="GET", body=None):
        text = json.dumps(body or {}) if method == "POST" else None
        reply = await AsyncHTTPClient(max_clients=200).fetch(self.request(path, method=method, body=text))
        return json.loads(reply.body) if reply.body else None

    async def until(self, path, condition):
        for _ in range(SECONDS):
            if self.process.poll() is not None:
                raise SystemExit(f"The hub has stopped:\n{(self.folder / 'hub.log').read_text()[-2000:]}")
            with suppress(OSError, HTTPClientError):
                if condition(await self.ask(path)):
                    return
            await asyncio.sleep(1)
        raise TimeoutError(path)

    def processes(self):
        """Each living process that we started, with its learner's name, or None for the hub's own."""
        found = {}
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if (environment := process.environ()).get(MARK) == str(self.folder):
                    found[process] = environment.get("JUPYTERHUB_USER")
        return found

    def stop(self):
        """Gives the names of the processes that outlived the hub, having killed them."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        _, left = psutil.wait_procs(list(self.processes()), timeout=5)
        names = [process.name() for process in left]
        for process in left:
            process.kill()
        return names


class Learner:
    def __init__(self, hub, name):
        self.hub, self.name, self.account = hub, name, f"/hub/api/users/{name}"

    async def log_in(self):
        await self.hub.ask(self.account, "POST")
        await self.hub.ask(f"{self.account}/server", "POST")
        await self.hub.until(self.account, lambda user: user["server"])

    async def open(self, path, kernel):
        api = f"/user/{self.name}/api"
        await self.hub.ask(f"{api}/contents/{path}")
        wanted = {"path": path, "type": "notebook", "kernel": {"name": kernel}}
        session = await self.hub.ask(f"{api}/sessions", "POST", wanted)
        channels = self.hub.request(f"{api}/kernels/{session['kernel']['id']}/channels", "ws")
        self.socket = await websocket_connect(channels, max_message_size=1 << 28)

    async def run(self, cell):
        """The seconds from pressing Shift+Enter to the last output, and the error if there was one."""
        header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": self.name}
        request = {
            "header": header | {"username": self.name, "version": "5.3"},
            "parent_header": {},
            "metadata": {"cellId": cell.id},
            "content": {"code": cell.source, "silent": False, "allow_stdin": False, "stop_on_error": False},
            "channel": "shell",
        }
        started, reply, idle = time.monotonic(), None, False
        await self.socket.write_message(json.dumps(request))
        while reply is None or not idle:
            text = await self.socket.read_message()
            if text is None:
                raise ConnectionError(f"the kernel of {self.name} has gone")
            message = json.loads(text)
            if message["parent_header"].get("msg_id") == header["msg_id"]:
                idle |= message["content"].get("execution_state") == "idle"
                reply = message["content"] if message["msg_type"] == "execute_reply" else reply
        error = None if reply["status"] == "ok" else f"{reply.get('ename')}: {reply.get('evalue')}"
        return time.monotonic() - started, error

    async def leave(self):
        self.socket.close()
        await self.hub.ask(f"{self.account}/server", "DELETE")
        await self.hub.until(self.account, lambda user: not user["server"] and not user["pending"])
