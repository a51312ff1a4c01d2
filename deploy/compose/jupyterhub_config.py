"""The hub of compose.yaml, which sets the variables."""

import os
import sys
from pathlib import Path

import nativeauthenticator

c = get_config()  # noqa: F821

# Students choose a password, and cannot log in until the lecturer has authorised them.
c.JupyterHub.authenticator_class = "native"
c.JupyterHub.template_paths = [str(Path(nativeauthenticator.__file__).parent / "templates")]
c.Authenticator.admin_users = {os.environ["JAZZLAB_ADMIN"]}
c.Authenticator.allow_all = True
c.NativeAuthenticator.open_signup = False
c.NativeAuthenticator.minimum_password_length = 10
c.NativeAuthenticator.check_common_password = True
c.NativeAuthenticator.allowed_failed_logins = 10
c.NativeAuthenticator.seconds_before_next_try = 600  # Its help gives this as the default, but that is 0.

c.JupyterHub.spawner_class = "docker"
c.DockerSpawner.image = os.environ["JAZZLAB_IMAGE"]
c.DockerSpawner.cmd = ["jupyterhub-singleuser"]
c.DockerSpawner.volumes = {"jazzlab-student-{username}": "/home/jovyan"}
c.DockerSpawner.cpu_limit = float(os.environ["JAZZLAB_CPUS"])
c.DockerSpawner.mem_limit = os.environ["JAZZLAB_MEMORY"]
c.DockerSpawner.extra_host_config = {
    "pids_limit": 512,
    "cap_drop": ["ALL"],
    "security_opt": ["no-new-privileges"],
}
c.DockerSpawner.remove = True
c.DockerSpawner.http_timeout = 120  # A whole class logs in at once.
c.JupyterHub.active_server_limit = int(os.environ["JAZZLAB_MOST_SERVERS"])

c.DockerSpawner.network_name = "jazzlab"
c.JupyterHub.hub_ip = "0.0.0.0"
c.JupyterHub.hub_connect_ip = "hub"

# A server that has been idle for an hour is stopped. Its volume stays.
c.JupyterHub.services = [
    {"name": "culler", "command": [sys.executable, "-m", "jupyterhub_idle_culler", "--timeout=3600"]}
]
c.JupyterHub.load_roles = [
    {
        "name": "culler",
        "services": ["culler"],
        "scopes": ["list:users", "read:users:activity", "read:servers", "delete:servers"],
    }
]
