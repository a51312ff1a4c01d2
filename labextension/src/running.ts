// Runs a cell of a proof, after the cells above it that the kernel does not hold.

import { CodeCell } from '@jupyterlab/cells';
import { NotebookPanel, runCell } from '@jupyterlab/notebook';

import { isEasyCrypt, proofOf } from './proof';
import { wasSent } from './requests';

/** Asides, cells that are meant to fail and answers to exercises: no later cell rests on them. */
function standsApart(cell: CodeCell): boolean {
  const tags = cell.model.getMetadata('tags');
  const source = cell.model.sharedModel.getSource();
  return (
    /^\s*%%easycrypt\b.*--(aside|fails)\b/.test(source) ||
    /^\s*%check\b/m.test(source) ||
    (Array.isArray(tags) && tags.includes('raises-exception'))
  );
}

/** Outputs alone do not tell: they outlive a restart, and are saved with the notebook. */
function isBehind(panel: NotebookPanel, cell: CodeCell): boolean {
  const { id, executionCount, isDirty } = cell.model;
  return !wasSent(panel, id) || executionCount === null || isDirty || !!proofOf(cell)?.stale;
}

export function hasFailed(cell: CodeCell): boolean {
  return cell.model.outputs.toJSON().some((output) => output.output_type === 'error');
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
export async function runUpTo(panel: NotebookPanel, target: CodeCell): Promise<CodeCell> {
  const { widgets } = panel.content;
  const above = widgets.slice(0, widgets.indexOf(target)).filter(isEasyCrypt);
  let ranOne = false;
  for (const cell of above.filter(
    (each) => each.model.sharedModel.getSource().trim() && !standsApart(each),
  )) {
    // A failure is tried again only once something before it has changed.
    if (isBehind(panel, cell) || (ranOne && hasFailed(cell))) {
      ranOne = true;
      await runInPlace(panel, cell);
      if (hasFailed(cell)) {
        return cell;
      }
    }
  }
  await runInPlace(panel, target);
  return target;
}
