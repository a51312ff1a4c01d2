// Reads a cell's goals from its outputs. The kernel is not asked, so a saved notebook works too.

import { Cell, CodeCell } from '@jupyterlab/cells';

export const GOALS_TYPE = 'application/vnd.jazzlab.goals+json';

export interface ISentence {
  start: number;
  end: number;
  /** The goal after the sentence; if it failed, the goal that it failed on. */
  html: string;
  /** The error, what was printed, or how a lemma stands. */
  response?: string;
  failed?: boolean;
}

interface IGoalsOutput {
  version: number;
  stale: boolean;
  by: string;
  recorded: boolean;
  before: string;
  sentences: ISentence[];
}

export interface IProof extends IGoalsOutput {
  trusted: boolean;
  edited: boolean;
}

export function isEasyCrypt(cell: Cell): cell is CodeCell {
  const header = /^\s*%%(\w+)/.exec(cell.model.sharedModel.getSource());
  const named = header ? header[1] === 'easycrypt' : cell.model.mimeType === 'text/x-easycrypt';
  return named && cell instanceof CodeCell;
}

/** Null for a cell that has not run. Offsets are the editor's. */
export function proofOf(cell: CodeCell): IProof | null {
  const { outputs } = cell.model;
  const parts = Array.from({ length: outputs.length }, (_, index) => outputs.get(index).data[GOALS_TYPE])
    .map((data) => data as unknown as IGoalsOutput | undefined)
    .filter((data): data is IGoalsOutput => data?.version === 1);
  if (parts.length === 0) {
    return null;
  }
  // The kernel counts code points, and the editor UTF-16 units.
  const points = Array.from(cell.model.sharedModel.getSource());
  const units = (offset: number) => points.slice(0, offset).join('').length;
  return {
    ...parts[0],
    stale: parts.some((part) => part.stale),
    sentences: parts
      .flatMap((part) => part.sentences)
      .map((sentence) => ({ ...sentence, start: units(sentence.start), end: units(sentence.end) })),
    trusted: outputs.trusted,
    edited: cell.model.isDirty,
  };
}

export function cursorOf(cell: Cell): number {
  return cell.editor ? cell.editor.getOffsetAt(cell.editor.getCursorPosition()) : 0;
}

/** How many sentences end at or before the cursor. */
export function passed(proof: IProof, cursor: number): number {
  return proof.sentences.filter((sentence) => sentence.end <= cursor).length;
}
