// A notebook as a proof document: its code cells go to the kernel, and the answer shades them.

import { CodeCell } from '@jupyterlab/cells';
import { NotebookPanel } from '@jupyterlab/notebook';

import { IPlace, IProofDocument } from './document';
import { label } from './labels';
import { KernelLink } from './link';
import { savedStatus } from './outputs';
import { cellLink, linkReferences } from './references';
import { isEasyCrypt, runUpTo } from './running';
import { shade } from './shading';
import { ICellText } from './status';
import { checkToCursor, nextSentence, previousSentence } from './stepping';

const KERNELS = ['jasmin', 'easycrypt'];

/** The views of one notebook share a kernel connection, and so a link. */
const links = new WeakMap<NotebookPanel['context'], KernelLink>();

export function cellsOf({ model }: NotebookPanel['context']): ICellText[] {
  return Array.from(model.cells)
    .filter((cell) => cell.type === 'code' && !cell.isDisposed)
    .map((cell) => ({ id: cell.id, text: cell.sharedModel.getSource() }))
    .filter(({ text }) => text.trim());
}

export function usesJazzLab(context: NotebookPanel['context']): boolean {
  const kernel = context.sessionContext.session?.kernel?.name ?? context.model.defaultKernelName;
  return KERNELS.includes(kernel) || cellsOf(context).some(({ text }) => /load_ext\s+jazzlab\b/.test(text));
}

export function linkOf(context: NotebookPanel['context']): KernelLink {
  let link = links.get(context);
  if (!link) {
    const made = (link = new KernelLink(context.sessionContext, {
      cells: () => (context.isDisposed ? [] : cellsOf(context)),
      isWanted: () => !context.isDisposed && context.isReady && usesJazzLab(context),
    }));
    links.set(context, made);
    context.model.contentChanged.connect(() => made.edited());
    void context.ready.then(() => made.edited());
  }
  return link;
}

export class NotebookProof implements IProofDocument {
  readonly link: KernelLink;
  private isScheduled = false;

  constructor(readonly panel: NotebookPanel) {
    this.link = linkOf(panel.context);
    this.link.changed.connect(this.schedulePaint, this);
    panel.context.model.contentChanged.connect(this.paintIfSynced, this);
    linkReferences(panel.content.node, this);
    this.schedulePaint();
  }

  place(): IPlace | null {
    const cell = this.panel.content.activeCell;
    if (!cell?.editor || cell.isDisposed || cell.model.isDisposed || !isEasyCrypt(cell)) {
      return null;
    }
    const { id } = cell.model;
    const status = this.link.statusOf(id);
    const saved = !status || status.state === 'unchecked' ? savedStatus(cell) : undefined;
    return { id, editor: cell.editor, status: saved ?? status, trusted: !saved || cell.model.trusted };
  }

  linkTo(id: string): Node {
    return cellLink(this.panel.content, id);
  }

  next(): Promise<void> {
    return nextSentence(this);
  }

  previous(): Promise<void> {
    return previousSentence(this);
  }

  toCursor(): Promise<void> {
    return checkToCursor(this);
  }

  /** After an edit, the link says when to paint. Outputs and prompts also change with no edit. */
  private paintIfSynced(): void {
    if (this.link.isSynced) {
      this.schedulePaint();
    } else {
      this.panel.node.dataset.jazzlabSynced = 'false';
    }
  }

  private schedulePaint(): void {
    if (!this.isScheduled) {
      this.isScheduled = true;
      queueMicrotask(() => {
        this.isScheduled = false;
        this.paint();
      });
    }
  }

  private paint(): void {
    const { panel } = this;
    if (panel.isDisposed || !usesJazzLab(panel.context)) {
      return;
    }
    for (const cell of panel.content.widgets.filter((each) => each instanceof CodeCell)) {
      cell.model.stateChanged.connect(this.paintIfSynced, this);
      const status = this.link.statusOf(cell.model.id);
      const isRunning = cell.model.executionState === 'running' || status?.state === 'running';
      const sentences = status?.sentences ?? [];
      shade(cell.model, isRunning ? sentences.map((each) => ({ ...each, shade: 'checking' })) : sentences);
      cell.node.dataset.jazzlabState = isRunning ? 'running' : (status?.state ?? 'unchecked');
      label(cell, status, this, () => void runUpTo(this, cell));
    }
    panel.node.dataset.jazzlabSynced = String(this.link.isSynced);
  }
}
