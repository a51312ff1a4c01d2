// Wires the goal panel to the notebook that is in front.

import { JupyterFrontEnd, JupyterFrontEndPlugin, LabShell } from '@jupyterlab/application';
import { ICommandPalette, ISanitizer } from '@jupyterlab/apputils';
import { CodeCell, ICodeCellModel } from '@jupyterlab/cells';
import { EditorExtensionRegistry, IEditorExtensionRegistry } from '@jupyterlab/codemirror';
import { INotebookTracker, NotebookActions } from '@jupyterlab/notebook';
import { IRenderMime } from '@jupyterlab/rendermime';
import { LabIcon } from '@jupyterlab/ui-components';
import { EditorView } from '@codemirror/view';

import { sentenceMarker } from './marker';
import { GoalPanel } from './panel';
import { isEasyCrypt } from './proof';
import { nextSentence, previousSentence } from './stepping';

const turnstile = new LabIcon({
  name: 'jazzlab:turnstile',
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">' +
    '<path class="jp-icon3" fill="#616161" d="M5 4h3v6.5h12v3H8V20H5z"/></svg>',
});

const ROOM_FOR_BOTH_SIDE_BARS = 1700;

const STEPS = [
  { id: 'jazzlab:previous-sentence', name: 'Previous', keys: 'Alt+P', step: previousSentence },
  { id: 'jazzlab:next-sentence', name: 'Next', keys: 'Alt+N', step: nextSentence },
];

function addCommands(app: JupyterFrontEnd, notebooks: INotebookTracker, panel: GoalPanel): void {
  const show = () => {
    if (!panel.isVisible) {
      if (app.shell instanceof LabShell && window.innerWidth < ROOM_FOR_BOTH_SIDE_BARS) {
        app.shell.collapseLeft();
      }
      app.shell.activateById(panel.id);
    }
  };
  app.commands.addCommand('jazzlab:show-goals', { label: 'Show EasyCrypt Goals', execute: show });
  for (const { id, name, keys, step } of STEPS) {
    app.commands.addCommand(id, {
      label: `${name} EasyCrypt Sentence`,
      isEnabled: () => !!notebooks.currentWidget?.content.widgets.some(isEasyCrypt),
      execute: () => {
        show();
        return notebooks.currentWidget && step(notebooks.currentWidget);
      },
    });
    panel.addButton(name, `${name} sentence (${keys})`, () => void app.commands.execute(id));
  }
}

function followActiveCell(notebooks: INotebookTracker, panel: GoalPanel): void {
  const refresh = () => panel.update();
  let watched: ICodeCellModel | null = null;
  const follow = () => {
    if (watched && !watched.isDisposed) {
      watched.outputs.changed.disconnect(refresh);
      watched.stateChanged.disconnect(refresh);
    }
    const cell = notebooks.activeCell;
    watched = cell instanceof CodeCell && !cell.model?.isDisposed ? cell.model : null;
    watched?.outputs.changed.connect(refresh);
    watched?.stateChanged.connect(refresh);
    panel.follow(cell);
  };
  notebooks.activeCellChanged.connect(follow);
  notebooks.currentChanged.connect(follow);
  NotebookActions.executed.connect(refresh);
}

export const goals: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:goals',
  description: 'Shows the EasyCrypt goal at the cursor.',
  autoStart: true,
  requires: [INotebookTracker, ISanitizer, IEditorExtensionRegistry],
  optional: [ICommandPalette],
  activate: (
    app,
    notebooks: INotebookTracker,
    sanitizer: IRenderMime.ISanitizer,
    editorExtensions: IEditorExtensionRegistry,
    palette: ICommandPalette | null,
  ) => {
    const panel = new GoalPanel(sanitizer);
    panel.title.icon = turnstile;
    panel.title.caption = 'EasyCrypt Goals';
    app.shell.add(panel, 'right', { rank: 10 });
    addCommands(app, notebooks, panel);
    followActiveCell(notebooks, panel);
    const onCursor = EditorView.updateListener.of((update) => {
      if (update.selectionSet || update.docChanged) {
        panel.update();
      }
    });
    editorExtensions.addExtension({
      name: 'jazzlab:sentences',
      factory: ({ inline }) =>
        inline ? EditorExtensionRegistry.createImmutableExtension([sentenceMarker, onCursor]) : null,
    });
    for (const command of ['jazzlab:show-goals', ...STEPS.map(({ id }) => id)]) {
      palette?.addItem({ command, category: 'EasyCrypt' });
    }
  },
};
