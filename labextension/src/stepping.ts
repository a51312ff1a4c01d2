// Moves the cursor from sentence to sentence, across cells.

import { CodeCell } from '@jupyterlab/cells';
import { NotebookPanel, runCell } from '@jupyterlab/notebook';

import { cursorOf, IProof, isEasyCrypt, passed, proofOf } from './proof';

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

/** JupyterLab's usual action takes the focus from the editor, and the cursor is lost when it comes back. */
async function runInPlace(panel: NotebookPanel, cell: CodeCell): Promise<void> {
  try {
    await runCell({
      cell,
      notebook: panel.context.model,
      notebookConfig: panel.content.notebookConfig,
      sessionContext: panel.sessionContext,
      onCellExecuted: () => undefined,
      onCellExecutionScheduled: () => undefined,
    });
  } catch (error) {
    // A refused sentence is thrown too, and is already in the cell's output.
    if (!hasFailed(cell)) {
      throw error;
    }
  }
}

/** Runs a cell whose goals are missing or out of date. False if the cursor cannot go on in this cell. */
async function advanceIn(panel: NotebookPanel, cell: CodeCell, cursor: number): Promise<boolean> {
  if (!isCurrent(proofOf(cell))) {
    await runInPlace(panel, cell);
  }
  const proof = proofOf(cell);
  const next = proof?.sentences[passed(proof, cursor)];
  if (next) {
    await moveTo(panel, cell, next.end);
  }
  return !!next;
}

function hasFailed(cell: CodeCell): boolean {
  return cell.model.outputs.toJSON().some((output) => output.output_type === 'error');
}

export async function nextSentence(panel: NotebookPanel): Promise<void> {
  const cell = panel.content.activeCell;
  if (cell && isEasyCrypt(cell)) {
    if (
      cell.model.executionState === 'running' ||
      (await advanceIn(panel, cell, cursorOf(cell))) ||
      hasFailed(cell)
    ) {
      return;
    }
  }
  const below = neighbour(panel, 1);
  if (below) {
    await moveTo(panel, below, 0);
    await advanceIn(panel, below, 0);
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
