// Greys a cell's output when it is not in force, and says why above it.

import { CodeCell } from '@jupyterlab/cells';
import { PanelLayout, Widget } from '@lumino/widgets';

import { IProofDocument, reasonOf } from './document';
import { hasJazzLabOutput, showsRun } from './outputs';
import { ICellStatus, isCurrent } from './status';

const SAVED = { state: 'saved', reason: 'The running kernel has not produced this output.', cause: null };
const BADGES: Record<string, string> = {
  blocked: 'not checked',
  saved: 'saved output',
  superseded: 'replaced',
  waiting: 'not confirmed',
};

type Standing = Pick<ICellStatus, 'state' | 'reason' | 'cause'>;

const labels = new WeakMap<CodeCell, Widget>();

/** Null if the output needs no label. */
function standingOfOutput(cell: CodeCell, status?: ICellStatus): Standing | null {
  if (!hasJazzLabOutput(cell) || cell.model.executionState === 'running') {
    return null;
  }
  if (!status || ['unchecked', 'running'].includes(status.state)) {
    return SAVED;
  }
  if (isCurrent(status) && !showsRun(cell, status)) {
    return { ...SAVED, reason: 'The cell has run again since this output was saved.' };
  }
  return isCurrent(status) && status.state !== 'superseded' ? null : status;
}

function labelOf(cell: CodeCell): Widget {
  let label = labels.get(cell);
  if (!label) {
    const made = (label = new Widget());
    made.addClass('jazzlab-Label');
    labels.set(cell, made);
    // A cell that has never been in view has no parts yet.
    void cell.ready.then(() => {
      const layout = cell.layout as PanelLayout | null;
      layout?.insertWidget(
        layout.widgets.findIndex((each) => each.hasClass('jp-Cell-outputWrapper')),
        made,
      );
    });
  }
  return label;
}

export function label(
  cell: CodeCell,
  status: ICellStatus | undefined,
  owner: IProofDocument,
  run: () => void,
): void {
  const standing = standingOfOutput(cell, status);
  cell.node.dataset.jazzlabOutput = standing?.state ?? 'current';
  if (!standing) {
    labels.get(cell)?.node.replaceChildren();
    return;
  }
  const badge = document.createElement('b');
  badge.textContent = BADGES[standing.state] ?? standing.state;
  const button = document.createElement('button');
  button.textContent = 'Run';
  button.title = 'Run this cell, after the cells above that it needs';
  const content = document.createElement('div');
  content.append(badge, ' ', ...reasonOf(standing, owner), ' ', button);
  const { node } = labelOf(cell);
  // Replacing the button between a press and its release would lose the click.
  if (!node.firstChild?.isEqualNode(content)) {
    button.onclick = run;
    node.replaceChildren(content);
  }
}
