// Moves the cursor from sentence to sentence, across cells.

import { CodeCell } from '@jupyterlab/cells';
import { NotebookPanel } from '@jupyterlab/notebook';

import { cursorOf, IProof, isEasyCrypt, passed, proofOf } from './proof';
import { hasFailed, runUpTo } from './running';

/** The notebooks in which a step is waiting for the kernel. A key that repeats must not queue more. */
const waiting = new WeakSet<NotebookPanel>();

function isCurrent(proof: IProof | null): proof is IProof {
  return !!proof && !proof.stale && !proof.edited;
}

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
  const position = cell.editor?.getPositionAt(Math.min(offset, cell.model.sharedModel.getSource().length));
  if (position) {
    cell.editor?.setCursorPosition(position);
    cell.editor?.focus();
  }
}

/** Runs a cell whose goals are missing or out of date. False if the cursor should go on to the next cell. */
async function advanceIn(panel: NotebookPanel, cell: CodeCell, cursor: number): Promise<boolean> {
  // A cell that failed is tried again from its top, since the cells above it may have been put right.
  const mustRun = !isCurrent(proofOf(cell)) || (cursor === 0 && hasFailed(cell));
  const reached = mustRun ? await runUpTo(panel, cell) : cell;
  const proof = proofOf(reached);
  if (reached !== cell) {
    await moveTo(panel, reached, proof?.sentences.at(-1)?.end ?? 0);
    return true;
  }
  const next = proof?.sentences[passed(proof, cursor)];
  if (next) {
    await moveTo(panel, cell, next.end);
  }
  return !!next || hasFailed(cell);
}

async function advance(panel: NotebookPanel): Promise<void> {
  const cell = panel.content.activeCell;
  if (cell && isEasyCrypt(cell)) {
    if (cell.model.executionState === 'running' || (await advanceIn(panel, cell, cursorOf(cell)))) {
      return;
    }
  }
  const below = neighbour(panel, 1);
  if (below) {
    await moveTo(panel, below, 0);
    await advanceIn(panel, below, 0);
  }
}

export async function nextSentence(panel: NotebookPanel): Promise<void> {
  if (!waiting.has(panel)) {
    waiting.add(panel);
    await advance(panel).finally(() => waiting.delete(panel));
  }
}

/** Only the cursor moves: nothing is undone. */
export async function previousSentence(panel: NotebookPanel): Promise<void> {
  const cell = panel.content.activeCell;
  const proof = cell && isEasyCrypt(cell) ? proofOf(cell) : null;
  const count = cell && proof ? passed(proof, cursorOf(cell)) : 0;
  const above = neighbour(panel, -1);
  if (proof && (count > 1 || (count === 1 && !above))) {
    await moveTo(panel, cell as CodeCell, proof.sentences[count - 2]?.end ?? 0);
  } else if (above) {
    await moveTo(panel, above, proofOf(above)?.sentences.at(-1)?.end ?? 0);
  }
}
