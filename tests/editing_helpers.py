"""Edits a proof in the browser, and compares what the screen then claims with a fresh run of its text."""

import random
import re

from jazzlab.prover.sentences import split
from jazzlab.prover.session import ProofSession
from jazzlab.source import Source

SCREEN = """() => {
    const shaded = (node, shade) => Array.from(node.querySelectorAll('.cm-line'), (line) =>
        Array.from(line.querySelectorAll(`.jazzlab-shade-${shade}`), (span) => span.textContent).join('')
    ).join('\\n');
    const widget = jupyterapp.shell.currentWidget;
    return (widget.content.widgets ?? [widget.content]).map(({model, node}) => ({
        text: model.type === 'markdown' ? '' : model.sharedModel.getSource(),
        checked: shaded(node, 'checked'),
        recorded: shaded(node, 'recorded'),
        failed: shaded(node, 'failed'),
        state: node.dataset.jazzlabState,
        output: node.dataset.jazzlabOutput === 'current' ?
            node.querySelector('.jp-OutputArea')?.textContent ?? '' : '',
    }));
}"""
SETTLED = """() => {
    const widget = window.jupyterapp?.shell.currentWidget;
    return widget?.node.dataset.jazzlabSynced === 'true' &&
        !widget.node.querySelector('[data-jazzlab-state=running]');
}"""
CELLS = [
    "op a = true.",
    "lemma helper : a.\nproof. by rewrite /a. qed.",
    "lemma both (p : bool) : p => a /\\ p.\nproof.\nmove=> hp.",
    "split.\nexact helper.",
    "exact hp.\nqed.",
    "lemma one : a by exact helper.\nlemma two : a /\\ a by rewrite helper.",
]
CHANGES = [
    ("true", "false"),
    ("false", "true"),
    ("hp", "hq"),
    ("hq", "hp"),
    ("split.", "split. (* é 😀 *)"),
    ("proof.", "proof. idtac."),
    ("rewrite helper", "rewrite missing"),
    ("missing", "helper"),
    ("qed.", "qed"),
]
SLOW = "%%python\nimport time\nprint('asleep', flush=True)\ntime.sleep(600)"


def words(text):
    return [sentence.canonical for sentence in split(Source.of(text))]


class Editor:
    """The notebook or file in front."""

    def __init__(self, lab):
        self.lab, self.page = lab, lab.page
        self.page.on("dialog", lambda dialog: dialog.accept())

    def close_all(self):
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        self.page.evaluate("Array.from(jupyterapp.shell.widgets('main')).forEach((each) => each.dispose())")

    def screen(self):
        self.page.wait_for_function(SETTLED)
        return self.page.evaluate(SCREEN)

    def states(self):
        return [cell["state"] for cell in self.screen()]

    def notebook(self, script, *arguments):
        return self.page.evaluate(
            f"(a) => ({script})(jupyterapp.shell.currentWidget.content, ...a)", arguments
        )

    def select(self, index, offset=0):
        """Puts the cursor in a cell, or with no index in the file."""
        self.notebook(
            """async (content, index, offset) => {
                if (index !== null) {
                    content.deselectAll();
                    content.activeCellIndex = index;
                    await content.scrollToCell(content.activeCell);
                    await content.activeCell.ready;
                    content.mode = 'edit';
                }
                const { editor } = content.activeCell ?? content;
                editor.setCursorPosition(editor.getPositionAt(offset));
                editor.focus();
            }""",
            index,
            offset,
        )

    def text(self, index):
        return self.notebook("(c, n) => (c.widgets?.[n] ?? c).model.sharedModel.getSource()", index)

    def replace(self, index, old, new):
        """Types over the first `old`."""
        before, found, _ = self.text(index).partition(old) if old else ("", True, "")
        assert found, old
        self.select(index, _units(before))
        self.notebook(
            """(content, start, end) => {
                const { editor } = content.activeCell ?? content;
                editor.setSelection({start: editor.getPositionAt(start), end: editor.getPositionAt(end)});
            }""",
            _units(before),
            _units(before + old),
        )
        self.page.keyboard.insert_text(new) if new else self.page.keyboard.press("Delete")

    def do(self, command, index, offset=0):
        self.select(index, offset)
        self.lab.command(command)

    def reload(self, save=True):
        if save:
            self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        path = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        self.page.reload()
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("jupyterapp.restored.then(() => null)")
        self.lab.open(path)
        # JupyterLab draws a cell only once it has been in view.
        self.notebook(
            """async (content) => {
                for (const cell of content.widgets ?? []) {
                    await content.scrollToCell(cell);
                    await cell.ready;
                }
            }"""
        )

    def restart(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")


def _units(text):
    return len(text.encode("utf-16-le")) // 2


def compare_with_fresh_run(screen, session: ProofSession, shade="checked"):
    """Fails if the screen claims more than a run from the top gives. Returns how many sentences it claims."""
    session.undo([cell for cell, _ in session.cells], "from the top")
    claimed = []
    for index, cell in enumerate(screen):
        if shaded := words(cell[shade]):
            # The cell may go on to fail, so its shaded start is tried alone.
            assert [step.request.sentence.canonical for step in session.history()][::-1] == claimed, screen
            start = session.run(Source.of(cell[shade]), "start", keep=False)
            session.undo(["start"], "tried")
            assert start.failure is None, (index, screen)
            assert "".join(cell["text"].split()).startswith("".join(cell[shade].split())), (index, screen)
            claimed += shaded
        if cell["text"].startswith("%%python"):
            continue
        outcome = session.run(Source.of(cell["text"]), str(index))
        lemmas = {name for step in outcome.kept for name in step.reply.added("lemma")}
        for name in re.findall(r"\bproved (\w+)", cell["output"]):
            assert any(name.startswith(lemma) for lemma in lemmas), (index, screen)
        if cell["state"] in ("checked", "failed") and cell["text"].strip():
            assert (cell["state"] == "failed") == bool(outcome.failure), (index, screen)
            assert len(shaded) == len(outcome.kept), (index, screen)
        if cell["failed"].strip() and outcome.failure.sentence:
            assert words(cell["failed"]) == [outcome.failure.sentence.canonical], (index, screen)
    return len(claimed)


class RandomEdits:
    """Each method in `KINDS` is one thing that a user does to the notebook in front."""

    KINDS = ("edit", "insert", "move", "split", "merge", "change_type", "delete", "undo", "run", "check")
    SLOW_KINDS = ("reload", "restart", "interrupt")

    def __init__(self, editor, seed):
        self.editor, self.random = editor, random.Random(seed)

    def plan(self, rounds):
        """Every kind once in each round, with checks between so that there is something to spoil."""
        for _ in range(rounds):
            kinds = [*self.KINDS, *self.SLOW_KINDS, "edit", "run", "check", "check", "check"]
            yield from self.random.sample(kinds, len(kinds))

    def _any_cell(self):
        return self.random.randrange(self.editor.notebook("(c) => c.widgets.length"))

    def edit(self):
        index = self._any_cell()
        self.editor.do("notebook:change-cell-to-code", index)
        text = self.editor.text(index)
        changes = [change for change in CHANGES if change[0] in text]
        self.editor.replace(
            index, *self.random.choice([*changes, *changes, (text, self.random.choice(["", *CELLS]))])
        )

    def insert(self, text=None):
        index = self._any_cell()
        self.editor.do("notebook:insert-cell-above", index)
        self.editor.replace(index, "", text or self.random.choice([*CELLS, "op b = a.", "idtac."]))
        return index

    def move(self):
        self.editor.do(f"notebook:move-cell-{self.random.choice(['up', 'down'])}", self._any_cell())

    def split(self):
        index = self._any_cell()
        text = self.editor.text(index)
        offset = self.random.choice([0, *(match.start() for match in re.finditer(r"\s", text))])
        self.editor.do("notebook:split-cell-at-cursor", index, _units(text[:offset]))

    def merge(self):
        self.editor.do("notebook:merge-cell-below", self._any_cell())

    def change_type(self):
        index = self._any_cell()
        is_code = self.editor.notebook("(c, n) => c.widgets[n].model.type === 'code'", index)
        self.editor.do(f"notebook:change-cell-to-{'markdown' if is_code else 'code'}", index)

    def delete(self):
        self.editor.do("notebook:delete-cell", self._any_cell())

    def undo(self):
        self.editor.lab.command("notebook:undo-cell-action")

    def run(self):
        self.editor.do("notebook:run-cell", self._any_cell())

    def check(self):
        self.editor.do("jazzlab:check-to-cursor", max(self._any_cell(), self._any_cell()))

    def check_all(self):
        self.editor.do("jazzlab:check-to-cursor", self.editor.notebook("(c) => c.widgets.length - 1"))

    def reload(self):
        self.editor.reload(save=self.random.random() < 0.5)

    def restart(self):
        self.editor.restart()

    def interrupt(self):
        """Edits while the kernel is busy, too."""
        index = self.insert(SLOW)
        self.editor.notebook("() => void jupyterapp.commands.execute('notebook:run-cell')")
        self.editor.lab.cell(index).locator(".jp-OutputArea", has_text="asleep").wait_for()
        self.edit()
        self.editor.lab.command("notebook:interrupt-kernel")
        self.editor.screen()
        self.editor.do("notebook:delete-cell", index)
