// Downloads the learner's work as one archive, and restores one. Each returns a sentence for the user.

import { JupyterFrontEnd } from '@jupyterlab/application';
import { DocumentRegistry, DocumentWidget } from '@jupyterlab/docregistry';
import { ServerConnection } from '@jupyterlab/services';

export async function request(app: JupyterFrontEnd, name: string, init: RequestInit = {}): Promise<Response> {
  const settings = app.serviceManager.serverSettings;
  const response = await ServerConnection.makeRequest(`${settings.baseUrl}jazzlab/${name}`, init, settings);
  if (!response.ok) {
    throw await ServerConnection.ResponseError.create(response);
  }
  return response;
}

function openDocuments(app: JupyterFrontEnd): DocumentRegistry.Context[] {
  const documents = [...app.shell.widgets('main')].filter((widget) => widget instanceof DocumentWidget);
  return [...new Set(documents.map((widget) => widget.context))];
}

/** The server sees only what is on disk. */
async function saveEdits(app: JupyterFrontEnd): Promise<void> {
  const edited = openDocuments(app).filter((context) => context.model.dirty);
  await Promise.all(edited.map((context) => context.save()));
}

export async function download(app: JupyterFrontEnd): Promise<string> {
  await saveEdits(app);
  const href = URL.createObjectURL(await (await request(app, 'work')).blob());
  const name = `jazzlab-work-${new Date().toISOString().slice(0, 10)}.zip`;
  Object.assign(document.createElement('a'), { href, download: name }).click();
  return `Your notebooks, files and progress are in ${name}.`;
}

export async function restore(app: JupyterFrontEnd, archive: File): Promise<string> {
  await saveEdits(app);
  const response = await request(app, 'work', { method: 'POST', body: archive });
  const restored: { written: string[]; beside: string[]; attempts: number } = await response.json();
  const replaced = openDocuments(app).filter((context) => restored.written.includes(context.path));
  await Promise.all(replaced.map((context) => context.revert()));
  const files = counted(restored.written.length + restored.beside.length, 'file');
  const beside = ` Your edits here were kept, and the archive's versions are in ${restored.beside.join(', ')}.`;
  const summary = `Restored ${files}, and progress on ${counted(restored.attempts, 'exercise')}.`;
  return restored.beside.length ? summary + beside : summary;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
