// What the goal panel and the stepping commands need of a notebook or an `.ec` file.

import { CodeEditor } from '@jupyterlab/codeeditor';

import { KernelLink } from './link';
import { ICellStatus } from './status';

/** The EasyCrypt text that holds the cursor. */
export interface IPlace {
  id: string;
  editor: CodeEditor.IEditor;
  status?: ICellStatus;
  /** False for HTML from an untrusted notebook file. */
  trusted: boolean;
}

export interface IProofDocument {
  readonly link: KernelLink;
  place(): IPlace | null;
  /** A link to a cell, labelled with the number that it shows. */
  linkTo(id: string): Node;
  next(): Promise<void>;
  /** Only the cursor moves: nothing is undone. */
  previous(): Promise<void>;
  toCursor(): Promise<void>;
}

export function cursorOf(editor: CodeEditor.IEditor | null): number {
  return editor ? editor.getOffsetAt(editor.getCursorPosition()) : 0;
}

export function putCursor(editor: CodeEditor.IEditor | null, offset: number): void {
  const position = editor?.getPositionAt(Math.min(offset, editor.model.sharedModel.getSource().length));
  if (editor && position) {
    editor.setCursorPosition(position);
    editor.focus();
  }
}

/** A status's reason, with its `code` set as code and its cause linked. */
export function reasonOf(
  status: Pick<ICellStatus, 'reason' | 'cause'>,
  owner: IProofDocument,
): (Node | string)[] {
  return status.reason.split(/(\{cell\}|`[^`]*`)/).map((part, index) => {
    if (index % 2 === 0) {
      return part;
    }
    if (part === '{cell}') {
      return owner.linkTo(status.cause ?? '');
    }
    return Object.assign(document.createElement('code'), { textContent: part.slice(1, -1) });
  });
}
