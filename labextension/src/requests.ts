// JupyterLab tells a kernel which cell runs, but not what stands around it. This adds that to each request.

import { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';

import { cellsOf, linkOf, usesJazzLab } from './notebook';

const wrapped = new WeakSet<object>();

function sendCellsWithEachRequest(context: NotebookPanel['context']): void {
  // No signal fires between making a request and sending it. The connection is this notebook's own.
  const kernel = context.sessionContext.session?.kernel;
  if (!kernel || wrapped.has(kernel)) {
    return;
  }
  wrapped.add(kernel);
  const link = linkOf(context);
  const request = kernel.requestExecute.bind(kernel);
  kernel.requestExecute = (content, disposeOnDone, metadata) => {
    const cellOrder = Array.from(context.model.cells, (cell) => cell.id);
    const cells = usesJazzLab(context) ? cellsOf(context).map((cell) => ({ ...cell })) : null;
    link.flush();
    const future = request(content, disposeOnDone, {
      ...metadata,
      jazzlab: { version: 1, cellOrder, cells },
    });
    future.done.then(
      () => link.retry(),
      () => undefined,
    );
    return future;
  };
}

export const cellOrder: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:cell-order',
  description: 'Sends the order and the text of cells to the kernel.',
  autoStart: true,
  requires: [INotebookTracker],
  activate: (_app, notebooks: INotebookTracker) => {
    const watch = ({ context }: NotebookPanel) => {
      sendCellsWithEachRequest(context);
      context.sessionContext.kernelChanged.connect(() => sendCellsWithEachRequest(context));
    };
    notebooks.forEach(watch);
    notebooks.widgetAdded.connect((_, panel) => watch(panel));
  },
};
