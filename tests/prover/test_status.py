"""What the kernel says is in force, asked as the extension asks."""

import os

import pytest
from notebook_helpers import Notebook

pytestmark = pytest.mark.needs("easycrypt")

CELLS = {
    "op": "op a = true.",
    "helper": "lemma helper : a by done.",
    "start": "lemma user : a /\\ a. proof. split.",
    "end": "exact helper. exact helper. qed.",
}


class Document:
    def __init__(self, notebook):
        self.notebook, self.texts = notebook, dict(CELLS)
        self._revision = 0
        self._post("comm_open", target_name="jazzlab.status", data={})

    def _post(self, kind, **content):
        message = self.notebook.client.session.msg(kind, {"comm_id": "test", **content})
        self.notebook.client.shell_channel.send(message)
        return message["header"]["msg_id"]

    def _cells(self):
        return [{"id": cell, "text": text} for cell, text in self.texts.items()]

    def run(self, *cells):
        for cell in cells:
            ours = {"version": 1, "cellOrder": list(self.texts), "cells": self._cells()}
            result = self.notebook.run(self.texts[cell], cell_id=cell, metadata={"jazzlab": ours})
        return result

    def status(self):
        self._revision += 1
        request = self._post(
            "comm_msg", data={"version": 1, "revision": self._revision, "cells": self._cells()}
        )
        (report,) = (each for each in self.notebook.outputs(request) if each["msg_type"] == "comm_msg")
        return report["content"]["data"]["cells"]

    def states(self):
        return [cell["state"] for cell in self.status().values()]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    folder = tmp_path_factory.mktemp("status")
    recording = {"JAZZLAB_RECORD_TO": os.fspath(folder / "recordings/cells.json")}
    with Notebook("easycrypt", cwd=folder, env=recording) as notebook:
        yield Document(notebook), folder


@pytest.fixture
def document(live):
    document, _ = live
    document.texts = dict(CELLS)
    assert document.run(*CELLS).ok
    return document


@pytest.mark.parametrize(
    "helper", [None, "(* gone *)", "%%python\n1", "%%easycrypt --aside\n" + CELLS["helper"]]
)
def test_a_lemma_that_left_the_screen_is_unknown(document, helper):
    if helper is None:
        del document.texts["helper"]
    else:
        document.texts["helper"] = helper
    assert "checked" not in document.states()[1:]
    assert document.run("start").ok
    assert "helper" in document.run("end").error


def test_cells_merged_in_mid_proof_run_as_from_the_top(document):
    document.texts["merged"] = f"{document.texts.pop('start')}\n{document.texts.pop('end')}"
    assert "[proved] user" in document.run("merged").text
    assert document.states() == ["checked"] * 3


def test_taking_an_edit_back_restores_what_was_in_force(document):
    document.texts["start"] = CELLS["start"].replace("split", "idtac")
    assert [each["shade"] for each in document.status()["start"]["sentences"]] == [
        "checked",
        "checked",
        "edited",
    ]
    assert document.states() == ["checked", "checked", "edited", "blocked"]
    document.texts["start"] = CELLS["start"] + " (* a comment *)"
    assert document.states() == ["checked"] * 4


def test_nothing_is_checked_below_a_cell_that_has_not_run(document):
    document.texts = {"new": "op b = false.", **CELLS}
    assert document.states() == ["unchecked", *["blocked"] * 4]


def test_a_replayed_proof_is_never_shaded_as_checked(document, live):
    with Notebook("easycrypt", cwd=live[1], env={"JAZZLAB_TOOLCHAIN": "none"}) as notebook:
        replayed = Document(notebook)
        replayed.run(*CELLS)
        assert {each["shade"] for cell in replayed.status().values() for each in cell["sentences"]} == {
            "recorded"
        }
        replayed.texts["op"] = "op a = false."
        assert replayed.run("op").ename == "NotChecked"
        assert replayed.states() == ["stopped", "undone", "undone", "undone"]
