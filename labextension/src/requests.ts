// JupyterLab tells a kernel which cell runs, but not where it stands. A proof needs to know.
// This adds the order of cells to each request, and remembers which cells the kernel has been sent.

import { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';

const sent = new WeakMap<NotebookPanel, Set<unknown>>();

/** Since its kernel last started, and as far as this page has seen. */
export function wasSent(panel: NotebookPanel, cellId: string): boolean {
  return !!sent.get(panel)?.has(cellId);
}

function sendOrderWithEachRequest(panel: NotebookPanel): void {
  // No signal fires between making a request and sending it. The connection is this notebook's own.
  const kernel = panel.sessionContext.session?.kernel;
  if (!kernel) {
    return;
  }
  const cells = new Set<unknown>();
  sent.set(panel, cells);
  kernel.statusChanged.connect((_, status) => {
    if (status === 'restarting' || status === 'autorestarting') {
      cells.clear();
    }
  });
  const request = kernel.requestExecute.bind(kernel);
  kernel.requestExecute = (content, disposeOnDone, metadata) => {
    cells.add(metadata?.cellId);
    const cellOrder = panel.content.widgets.map((cell) => cell.model.id);
    return request(content, disposeOnDone, { ...metadata, jazzlab: { version: 1, cellOrder } });
  };
}

export const cellOrder: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:cell-order',
  description: 'Sends the order of cells to the kernel.',
  autoStart: true,
  requires: [INotebookTracker],
  activate: (_app, notebooks: INotebookTracker) => {
    const watch = (panel: NotebookPanel) => {
      sendOrderWithEachRequest(panel);
      panel.sessionContext.kernelChanged.connect(() => sendOrderWithEachRequest(panel));
    };
    notebooks.forEach(watch);
    notebooks.widgetAdded.connect((_, panel) => watch(panel));
  },
};
