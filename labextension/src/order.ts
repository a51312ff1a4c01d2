// JupyterLab tells a kernel which cell runs, but not where it stands. A proof needs to know.

import { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';

function sendOrderWithEachRequest(panel: NotebookPanel): void {
  // No signal fires between making a request and sending it. The connection is this notebook's own.
  const kernel = panel.sessionContext.session?.kernel;
  if (!kernel) {
    return;
  }
  const request = kernel.requestExecute.bind(kernel);
  kernel.requestExecute = (content, disposeOnDone, metadata) => {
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
