"""Opens JupyterLab on the course's first notebook, the start page."""

from jazzlab.resources import NOTEBOOKS

c = get_config()  # noqa: F821

start_page = f"/lab/tree/notebooks/{min(NOTEBOOKS.glob('*.ipynb')).name}"
c.ServerApp.default_url = start_page
c.LabApp.default_url = start_page
