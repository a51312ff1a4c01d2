// The kernel names a cell by the number that it had when it ran. This turns such names into links.

import { CodeCell } from '@jupyterlab/cells';
import { Notebook } from '@jupyterlab/notebook';

import { IProofDocument } from './document';

const NAME = /(?<=\b(?:in|from) )cell \d+\b|\bcell \d+(?=, line)/;
const LINK = 'jazzlab-CellLink';

export function cellLink(notebook: Notebook, id: string): Node {
  const find = () => notebook.widgets.find((cell) => cell.model.id === id);
  const cell = find();
  if (!(cell instanceof CodeCell)) {
    return document.createTextNode('a cell that is gone');
  }
  const count = cell.model.executionCount;
  const start = cell.model.sharedModel
    .getSource()
    .replace(/^\s*%%.*/, '')
    .trim()
    .split('\n')[0];
  const link = document.createElement('a');
  link.className = LINK;
  link.textContent = count ? `cell [${count}]` : `the cell “${start.slice(0, 30)}…”`;
  link.dataset.cell = id;
  link.onclick = () => {
    const target = find();
    if (target) {
      notebook.activeCellIndex = notebook.widgets.indexOf(target);
      void notebook.scrollToCell(target, 'center');
    }
  };
  return link;
}

export function linkNames(root: Element, owner: IProofDocument): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode as Text;
    const match = NAME.exec(text.data);
    const id = match && owner.link.numbers[match[0]];
    if (match && id) {
      const name = text.splitText(match.index);
      name.splitText(match[0].length);
      const link = owner.linkTo(id);
      name.replaceWith(link);
      walker.currentNode = link.lastChild ?? link;
    }
  }
}

/** Only in outputs that are in force: a saved one counts the cells of another session. */
export function linkReferences(notebook: HTMLElement, owner: IProofDocument): void {
  const OUTPUT = '[data-jazzlab-output=current] .jp-OutputArea-output';
  const SAYS_WHERE = `${OUTPUT} .jazzlab, ${OUTPUT}[data-mime-type$=stderr]`;
  let timer = 0;
  const refresh = () => {
    timer = 0;
    notebook.querySelectorAll<HTMLElement>(`.jp-OutputArea .${LINK}`).forEach((old) => {
      const link = owner.linkTo(old.dataset.cell ?? '');
      if (!link.isEqualNode(old)) {
        old.replaceWith(link);
      }
    });
    notebook.querySelectorAll(SAYS_WHERE).forEach((output) => {
      if (NAME.test(output.textContent)) {
        linkNames(output, owner);
      }
    });
  };
  // Errors are drawn some time after they arrive.
  owner.link.changed.connect(() => {
    window.clearTimeout(timer);
    timer = window.setTimeout(refresh, 500);
  });
}
