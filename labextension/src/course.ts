// The course panel: the learner's progress, and buttons that download and restore their work.
// The server draws the progress (jazzlab/server), so the panel needs no kernel.

import { ILayoutRestorer, JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { NotebookActions } from '@jupyterlab/notebook';
import { LabIcon } from '@jupyterlab/ui-components';
import { Widget } from '@lumino/widgets';

import { download, request, restore } from './work';

const mortarboard = new LabIcon({
  name: 'jazzlab:course',
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">' +
    '<path class="jp-icon3" fill="#616161" d="M12 4l11 5.5L12 15 1 9.5zM6 14l6 3 6-3v4l-6 3-6-3z"/></svg>',
});

class CoursePanel extends Widget {
  private readonly bar = this.part('bar');
  private readonly status = this.part('status');
  private readonly progress = this.part('progress');
  private html = '';

  constructor(private readonly app: JupyterFrontEnd) {
    super();
    this.id = 'jazzlab-course';
    this.addClass('jazzlab-Course');
    this.title.icon = mortarboard;
    this.title.caption = 'Course';
    this.status.setAttribute('role', 'status');
    this.progress.onclick = (event) => this.follow(event);
    this.addButton('Download my work', () => this.download());
    this.addButton('Restore…', () => this.restore());
  }

  download(): void {
    void this.report(download(this.app));
  }

  restore(): void {
    const chooser = Object.assign(document.createElement('input'), { type: 'file', accept: '.zip' });
    chooser.onchange = () => chooser.files?.length && this.report(restore(this.app, chooser.files[0]));
    chooser.click();
  }

  protected onAfterShow(): void {
    this.update();
  }

  protected async onUpdateRequest(): Promise<void> {
    if (!this.isVisible) {
      return;
    }
    try {
      const { html } = await (await request(this.app, 'progress')).json();
      if (html !== this.html) {
        this.progress.innerHTML = this.html = html;
      }
    } catch (error) {
      this.html = '';
      this.progress.textContent = (error as Error).message;
    }
  }

  private async report(job: Promise<string>): Promise<void> {
    this.status.textContent = 'Working…';
    this.app.shell.activateById(this.id);
    this.status.textContent = await job.catch((error: Error) => `That failed: ${error.message}`);
    this.update();
  }

  private follow(event: MouseEvent): void {
    const address = (event.target as HTMLElement).closest('a')?.getAttribute('href');
    if (address) {
      event.preventDefault();
      const [path, fragment] = address.split('#');
      const id = fragment ? `#${fragment}` : '';
      void this.app.commands.execute('rendermime:handle-local-link', { path: decodeURIComponent(path), id });
    }
  }

  private part(name: string): HTMLElement {
    const element = this.node.appendChild(document.createElement('div'));
    element.className = `jazzlab-Course-${name}`;
    return element;
  }

  private addButton(label: string, action: () => void): void {
    this.bar.append(Object.assign(document.createElement('button'), { textContent: label, onclick: action }));
  }
}

export const course: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:course',
  description: 'Shows progress through the course, and downloads and restores work.',
  autoStart: true,
  optional: [ICommandPalette, ILayoutRestorer],
  activate: (app, palette: ICommandPalette | null, restorer: ILayoutRestorer | null) => {
    const panel = new CoursePanel(app);
    app.shell.add(panel, 'left', { rank: 110 });
    restorer?.add(panel, panel.id);
    NotebookActions.executed.connect((_, { cell }) => {
      if (cell.model?.sharedModel.getSource().includes('%check')) {
        panel.update();
      }
    });
    const commands = [
      {
        command: 'jazzlab:show-course',
        label: 'Show Progress',
        execute: () => app.shell.activateById(panel.id),
      },
      { command: 'jazzlab:download-work', label: 'Download My Work', execute: () => panel.download() },
      { command: 'jazzlab:restore-work', label: 'Restore My Work…', execute: () => panel.restore() },
    ];
    for (const { command, ...options } of commands) {
      app.commands.addCommand(command, options);
      palette?.addItem({ command, category: 'JazzLab Course' });
    }
  },
};
