// Moves the cursor from sentence to sentence across a notebook's cells, running them as it must.

import { CodeCell } from '@jupyterlab/cells';
import { NotebookPanel } from '@jupyterlab/notebook';

import { cursorOf, putCursor } from './document';
import type { NotebookProof } from './notebook';
import { savedStatus } from './outputs';
import { isEasyCrypt, runUpTo } from './running';
import { endsCheck, isCurrent, ISentence, known, passed } from './status';

/** The nearest EasyCrypt cell below the active one, or above it. */
function neighbour(panel: NotebookPanel, direction: 1 | -1): CodeCell | undefined {
  const { widgets, activeCellIndex } = panel.content;
  const cells =
    direction > 0 ? widgets.slice(activeCellIndex + 1) : widgets.slice(0, activeCellIndex).reverse();
  return cells.filter(isEasyCrypt).find((cell) => cell.model.sharedModel.getSource().trim());
}

async function moveTo(panel: NotebookPanel, cell: CodeCell, offset: number): Promise<void> {
  const notebook = panel.content;
  if (notebook.activeCell !== cell) {
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);
    // A cell that has never been in view has no editor yet.
    await notebook.scrollToCell(cell);
    await cell.ready;
  }
  notebook.mode = 'edit';
  putCursor(cell.editor, offset);
}

/** Runs a cell unless its result is current. False if a cell above it failed, where the cursor then is. */
async function bringUpToDate(proof: NotebookProof, cell: CodeCell): Promise<boolean> {
  const status = proof.link.statusOf(cell.model.id);
  const reached = isCurrent(status) && status?.state !== 'stopped' ? cell : await runUpTo(proof, cell);
  if (reached !== cell) {
    await moveTo(proof.panel, reached, known(proof.link.statusOf(reached.model.id)).at(-1)?.end ?? 0);
  }
  return reached === cell;
}

/** False if the cursor should go on to the next cell. */
async function advanceIn(proof: NotebookProof, cell: CodeCell, cursor: number): Promise<boolean> {
  const status = () => proof.link.statusOf(cell.model.id);
  const following = () => known(status()).find((sentence) => sentence.end > cursor);
  if (!following() && !(await bringUpToDate(proof, cell))) {
    return true;
  }
  const last = known(status()).at(-1);
  const isStuck =
    status()?.state !== 'checked' || (status()?.kind === 'answer' && (!last || endsCheck(last)));
  const next = following() ?? (isStuck && endsCheck(last) ? last : undefined);
  if (next) {
    await moveTo(proof.panel, cell, next.end);
  }
  return !!next || isStuck;
}

export async function nextSentence(proof: NotebookProof): Promise<void> {
  await proof.link.settle();
  const cell = proof.panel.content.activeCell;
  if (cell && isEasyCrypt(cell) && cell.model.sharedModel.getSource().trim()) {
    if (cell.model.executionState === 'running' || (await advanceIn(proof, cell, cursorOf(cell.editor)))) {
      return;
    }
  }
  const below = neighbour(proof.panel, 1);
  if (below) {
    await moveTo(proof.panel, below, 0);
    await advanceIn(proof, below, 0);
  }
}

export async function checkToCursor(proof: NotebookProof): Promise<void> {
  await proof.link.settle();
  const cell = proof.panel.content.activeCell;
  if (cell && isEasyCrypt(cell)) {
    await bringUpToDate(proof, cell);
  }
}

export async function previousSentence({ panel, link }: NotebookProof): Promise<void> {
  const sentencesOf = (cell: CodeCell): ISentence[] =>
    (link.statusOf(cell.model.id) ?? savedStatus(cell))?.sentences ?? [];
  const cell = panel.content.activeCell;
  const sentences = cell && isEasyCrypt(cell) ? sentencesOf(cell) : [];
  const count = passed(sentences, cursorOf(cell?.editor ?? null));
  const above = neighbour(panel, -1);
  if (count > 1 || (count === 1 && !above)) {
    await moveTo(panel, cell as CodeCell, sentences[count - 2]?.end ?? 0);
  } else if (above) {
    await moveTo(panel, above, sentencesOf(above).at(-1)?.end ?? 0);
  }
}
