// Reads what a cell's outputs say about themselves.

import { CodeCell } from '@jupyterlab/cells';

import { ICellStatus, inEditorUnits } from './status';

const GOALS_TYPE = 'application/vnd.jazzlab.goals+json';

interface ISavedGoals {
  version: number;
  stale: boolean;
  by: string;
  recorded: boolean;
  before: string;
  sentences: { start: number; end: number; html: string; response?: string; failed?: boolean }[];
}

function outputsOf({ model: { outputs } }: CodeCell) {
  return Array.from({ length: outputs.length }, (_, index) => outputs.get(index));
}

export function hasFailed(cell: CodeCell): boolean {
  return outputsOf(cell).some((output) => output.type === 'error');
}

export function hasJazzLabOutput(cell: CodeCell): boolean {
  return outputsOf(cell).some(({ data }) => String(data['text/html']).includes('class="jazzlab'));
}

/** Whether the outputs come from the run that the kernel describes. A saved notebook may hold older ones. */
export function showsRun(cell: CodeCell, status: ICellStatus): boolean {
  const stamp = outputsOf(cell).find(({ metadata }) => metadata.jazzlab_run)?.metadata.jazzlab_run ?? null;
  const isAlike =
    cell.model.executionCount === status.count && hasFailed(cell) === (status.state !== 'checked');
  return stamp === status.run && (stamp !== null || isAlike);
}

/** The goals in a cell's saved output, for reading a notebook that has not been run. */
export function savedStatus(cell: CodeCell): ICellStatus | undefined {
  const saved = outputsOf(cell)
    .map(({ data }) => data[GOALS_TYPE] as unknown as ISavedGoals | undefined)
    .find((data) => data?.version === 1 && !data.stale);
  const sentences = saved?.sentences.map(({ start, end, html, response, failed }) => {
    return { start, end, goals: html, response, shade: failed ? 'failed' : undefined };
  });
  return (
    saved && {
      ...saved,
      state: 'saved',
      reason: 'These goals come from a saved output, and are not in force.',
      cause: null,
      kind: 'script',
      run: null,
      count: null,
      needed: true,
      restsOn: [],
      sentences: inEditorUnits(cell.model.sharedModel.getSource(), sentences ?? []),
    }
  );
}
