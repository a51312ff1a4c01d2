"""The tour's last step: a learner changes a line and runs the cell again."""

import nbformat
import pytest
from notebook_helpers import Notebook

from jazzlab.resources import NOTEBOOKS

RFC_TAG = "a8061dc1305136c6c22b8baf0c0127a9"


@pytest.mark.needs("avx2")
def test_an_edit_changes_the_result_and_the_plot(tmp_path):
    cells = [
        cell.source
        for cell in nbformat.read(NOTEBOOKS / "01-tour.ipynb", 4).cells
        if cell.cell_type == "code"
    ]
    *earlier, threshold, fold = cells
    quick = " --lengths 64,256 --seconds 0.2 --no-peers"
    with Notebook("jasmin", cwd=tmp_path) as notebook:
        for source in earlier:
            if not source.startswith("%") or "def poly1305" in source:
                assert notebook.run(source).ok
        assert "edit ago" not in notebook.run(threshold + quick).text
        assert "poly1305_avx2, 1 edit ago" in notebook.run(threshold.replace("256", "1024") + quick).text
        assert RFC_TAG in notebook.run(fold).text
        changed = notebook.run(fold.replace("excess *= 5", "excess *= 4"))
        assert changed.ok and RFC_TAG[:4] not in changed.text
        assert not notebook.run(fold.replace("excess *= 5;", "excess *= 5")).ok
        assert notebook.run(fold[fold.index("%call") :]).text.strip() in changed.text
