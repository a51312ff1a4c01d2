"""The kernel's side of the JupyterLab extension.

The extension sends the text of every code cell, and shows only what the kernel answers: which cells and
sentences are in force, and why the others are not. labextension/README.md describes the messages. It may
import what `magics` may.

    Status(session, {"cell id": "lemma easy : true by done."}, "easycrypt").cells["cell id"]["state"]
"""
