// Wires the goal panel, the shading and the stepping commands to the notebook or `.ec` file in front.

import { EditorView } from '@codemirror/view';
import { JupyterFrontEnd, JupyterFrontEndPlugin, LabShell } from '@jupyterlab/application';
import { ICommandPalette, ISanitizer } from '@jupyterlab/apputils';
import { EditorExtensionRegistry, IEditorExtensionRegistry } from '@jupyterlab/codemirror';
import { IDocumentWidget } from '@jupyterlab/docregistry';
import { FileEditor, IEditorTracker } from '@jupyterlab/fileeditor';
import { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';
import { IRenderMime } from '@jupyterlab/rendermime';
import { LabIcon } from '@jupyterlab/ui-components';
import { Widget } from '@lumino/widgets';

import { IProofDocument } from './document';
import { FileProof } from './file';
import { filterResults } from './filter';
import { NotebookProof, usesJazzLab } from './notebook';
import { GoalPanel } from './panel';
import { shading } from './shading';

const turnstile = new LabIcon({
  name: 'jazzlab:turnstile',
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">' +
    '<path class="jp-icon3" fill="#616161" d="M5 4h3v6.5h12v3H8V20H5z"/></svg>',
});

const ROOM_FOR_BOTH_SIDE_BARS = 1700;
const SHOW = 'jazzlab:show-goals';

interface IAction {
  id: string;
  button: string;
  label: string;
  keys?: string;
  act(proof: IProofDocument, panel: GoalPanel): Promise<unknown> | undefined;
}

/** The documents in which a step is waiting for the kernel. A key that repeats must not queue more. */
const waiting = new WeakSet<IProofDocument>();

function oneAtATime(act: IAction['act']): IAction['act'] {
  return async (proof, panel) => {
    if (!waiting.has(proof)) {
      waiting.add(proof);
      await act(proof, panel)?.finally(() => waiting.delete(proof));
    }
  };
}

const ACTIONS: IAction[] = [
  {
    id: 'jazzlab:previous-sentence',
    button: 'Previous',
    label: 'Previous EasyCrypt Sentence',
    keys: 'Alt+P',
    act: (proof) => proof.previous(),
  },
  {
    id: 'jazzlab:next-sentence',
    button: 'Next',
    label: 'Next EasyCrypt Sentence',
    keys: 'Alt+N',
    act: oneAtATime((proof) => proof.next()),
  },
  {
    id: 'jazzlab:check-to-cursor',
    button: 'To cursor',
    label: 'Check EasyCrypt up to the Cursor',
    keys: 'Alt+G',
    act: oneAtATime((proof) => proof.toCursor()),
  },
  {
    id: 'jazzlab:suggest',
    button: 'Suggest',
    label: 'Suggest EasyCrypt Tactics',
    act: oneAtATime((_, panel) => panel.suggest()),
  },
  {
    id: 'jazzlab:interrupt',
    button: 'Stop',
    label: 'Interrupt EasyCrypt',
    act: (proof) => proof.link.session.session?.kernel?.interrupt(),
  },
];

const proofs = new WeakMap<Widget, IProofDocument>();

function inFront(app: JupyterFrontEnd): IProofDocument | null {
  const widget = app.shell.currentWidget;
  const isForeign = widget instanceof NotebookPanel && !usesJazzLab(widget.context);
  return (widget && !isForeign && proofs.get(widget)) || null;
}

function addCommands(app: JupyterFrontEnd, panel: GoalPanel): void {
  const show = () => {
    if (!panel.isVisible) {
      if (app.shell instanceof LabShell && window.innerWidth < ROOM_FOR_BOTH_SIDE_BARS) {
        app.shell.collapseLeft();
      }
      app.shell.activateById(panel.id);
    }
  };
  app.commands.addCommand(SHOW, { label: 'Show EasyCrypt Goals', execute: show });
  for (const { id, button, label, keys, act } of ACTIONS) {
    app.commands.addCommand(id, {
      label,
      isEnabled: () => !!inFront(app),
      execute: () => {
        const proof = inFront(app);
        show();
        return proof && act(proof, panel);
      },
    });
    panel.addButton(button, keys ? `${label} (${keys})` : label, () => void app.commands.execute(id));
  }
}

function followDocuments(
  app: JupyterFrontEnd,
  notebooks: INotebookTracker,
  editors: IEditorTracker | null,
  panel: GoalPanel,
): void {
  const follow = () => panel.follow((app.shell.currentWidget && proofs.get(app.shell.currentWidget)) ?? null);
  const addNotebook = (widget: NotebookPanel) => {
    proofs.set(widget, new NotebookProof(widget));
    follow();
  };
  const addFile = (widget: IDocumentWidget<FileEditor>) => {
    if (/\.eca?$/.test(widget.context.path)) {
      proofs.set(widget, new FileProof(widget));
      widget.addClass('jazzlab-ProofFile');
      follow();
    }
  };
  notebooks.forEach(addNotebook);
  notebooks.widgetAdded.connect((_, widget) => addNotebook(widget));
  editors?.forEach(addFile);
  editors?.widgetAdded.connect((_, widget) => addFile(widget));
  notebooks.activeCellChanged.connect(follow);
  app.shell.currentChanged?.connect(follow);
}

export const goals: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:goals',
  description: 'Shades what EasyCrypt has checked, and shows the goal at the cursor.',
  autoStart: true,
  requires: [INotebookTracker, ISanitizer, IEditorExtensionRegistry],
  optional: [IEditorTracker, ICommandPalette],
  activate: (
    app,
    notebooks: INotebookTracker,
    sanitizer: IRenderMime.ISanitizer,
    editorExtensions: IEditorExtensionRegistry,
    editors: IEditorTracker | null,
    palette: ICommandPalette | null,
  ) => {
    const panel = new GoalPanel(sanitizer);
    panel.title.icon = turnstile;
    panel.title.caption = 'EasyCrypt Goals';
    app.shell.add(panel, 'right', { rank: 10 });
    addCommands(app, panel);
    followDocuments(app, notebooks, editors, panel);
    filterResults();
    const onCursor = EditorView.updateListener.of((update) => {
      if (update.selectionSet || update.docChanged || update.focusChanged) {
        panel.update();
      }
    });
    editorExtensions.addExtension({
      name: 'jazzlab:sentences',
      factory: ({ model }) => EditorExtensionRegistry.createImmutableExtension([shading(model), onCursor]),
    });
    for (const command of [SHOW, ...ACTIONS.map(({ id }) => id)]) {
      palette?.addItem({ command, category: 'EasyCrypt' });
    }
  },
};
