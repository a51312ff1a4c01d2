// Runs a cell of a proof, after the cells above it that the kernel says it needs.

import { Cell, CodeCell } from '@jupyterlab/cells';
import { NotebookPanel, runCell } from '@jupyterlab/notebook';

import type { NotebookProof } from './notebook';
import { hasFailed } from './outputs';

export function isEasyCrypt(cell: Cell): cell is CodeCell {
  const header = /^\s*%%(\w+)/.exec(cell.model.sharedModel.getSource());
  const named = header ? header[1] === 'easycrypt' : cell.model.mimeType === 'text/x-easycrypt';
  return named && cell instanceof CodeCell;
}

function mayFail(cell: CodeCell): boolean {
  const tags = cell.model.getMetadata('tags');
  return Array.isArray(tags) && tags.includes('raises-exception');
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

/** Gives the last cell that it ran: the target, or one above it that failed. */
export async function runUpTo({ panel, link }: NotebookProof, target: CodeCell): Promise<CodeCell> {
  const { widgets } = panel.content;
  await link.settle();
  const kind = link.statusOf(target.model.id)?.kind;
  const above = kind === 'answer' ? [] : widgets.slice(0, widgets.indexOf(target));
  for (const cell of above.filter((each) => each instanceof CodeCell)) {
    if (cell.isDisposed) {
      continue;
    }
    // A Python kernel says nothing until it has loaded JazzLab.
    const loadsJazzLab =
      !link.isSynced && /^\s*%load_ext\s+jazzlab\b/m.test(cell.model.sharedModel.getSource());
    const status = link.statusOf(cell.model.id);
    if (loadsJazzLab || (status?.needed && (kind !== 'jasmin' || status.kind === 'jasmin'))) {
      await runInPlace(panel, cell);
      await link.settle();
      if (hasFailed(cell) && !mayFail(cell)) {
        return cell;
      }
    }
  }
  await runInPlace(panel, target);
  await link.settle();
  return target;
}
