#!/bin/bash
# JazzLab, JupyterLab, nbgrader and JupyterHub's client, in /opt/jazzlab.
set -euo pipefail
cd "$(dirname "$0")/../.."

/usr/bin/python3 -m venv /opt/jazzlab
pip install --no-cache-dir --disable-pip-version-check --constraint requirements.lock '.[teach,hub]'
# This one comes with the Python library, and would hide Debian's z3, whose version Why3 knows.
rm -f /opt/jazzlab/bin/z3

# `jazzlab assign` and `grade` use nbgrader as a library. Its menus and handlers would only cost memory.
jupyter labextension disable --level=sys_prefix @jupyter/nbgrader
rm -f /opt/jazzlab/etc/jupyter/jupyter_server_config.d/nbgrader.json
jupyter labextension disable --level=sys_prefix @jupyterlab/apputils-extension:announcements

install -m 644 deploy/image/jupyter_server_config.py /opt/jazzlab/etc/jupyter/
install -m 755 deploy/image/entrypoint.sh /opt/jazzlab/bin/jazzlab-entrypoint
