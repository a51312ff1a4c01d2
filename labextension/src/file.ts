// An `.ec` file as a proof document. It gets an EasyCrypt kernel of its own at the first step.

import { DocumentRegistry, IDocumentWidget } from '@jupyterlab/docregistry';
import { FileEditor } from '@jupyterlab/fileeditor';

import { cursorOf, IPlace, IProofDocument, putCursor } from './document';
import { KernelLink } from './link';
import { shade } from './shading';
import { endsCheck, ISentence, known, passed } from './status';

const ID = 'file';
const KERNEL = 'easycrypt';
/** A long stretch is checked in parts, so that the shading shows how far it has got. */
const SENTENCES_AT_ONCE = 20;

/** The views of one file share a kernel connection, and so a link. */
const links = new WeakMap<DocumentRegistry.Context, KernelLink>();

function connect(context: DocumentRegistry.Context): KernelLink {
  // JupyterLab joins the kernel that the file had before a reload, and starts none.
  const session = context.sessionContext;
  const link = new KernelLink(session, {
    cells: () => [{ id: ID, text: context.isDisposed ? '' : context.model.toString() }],
    isWanted: () => context.isReady && !context.isDisposed && session.session?.kernel?.name === KERNEL,
    get file() {
      return context.localPath.split('/').at(-1);
    },
  });
  links.set(context, link);
  context.model.contentChanged.connect(() => link.edited());
  // The kernel's folder decides what `require` finds.
  context.pathChanged.connect(() => void (session.session && session.shutdown()));
  void context.ready.then(() => link.edited());
  return link;
}

export class FileProof implements IProofDocument {
  readonly link: KernelLink;
  /** How many sentences the kernel has been asked to check, while it does. */
  private wanted = 0;

  constructor(private readonly widget: IDocumentWidget<FileEditor>) {
    this.link = links.get(widget.context) ?? connect(widget.context);
    this.link.changed.connect(() => this.paint());
    widget.context.model.contentChanged.connect(() => (widget.node.dataset.jazzlabSynced = 'false'));
  }

  place(): IPlace {
    return { id: ID, editor: this.widget.content.editor, status: this.link.statusOf(ID), trusted: true };
  }

  linkTo(): Node {
    return document.createTextNode('this file');
  }

  async next(): Promise<void> {
    const { editor } = this.widget.content;
    const sentences = await this.sentences();
    const count = Math.min(passed(sentences, cursorOf(editor)) + 1, sentences.length);
    const [text, cursor] = [editor.model.sharedModel.getSource(), cursorOf(editor)];
    const reached = await this.check(count);
    // The user may have gone on working during a long check.
    if (reached && text === editor.model.sharedModel.getSource() && cursor === cursorOf(editor)) {
      putCursor(editor, reached.end);
    }
  }

  async previous(): Promise<void> {
    const { editor } = this.widget.content;
    const sentences = this.link.statusOf(ID)?.sentences ?? (await this.sentences());
    putCursor(editor, sentences[passed(sentences, cursorOf(editor)) - 2]?.end ?? 0);
  }

  async toCursor(): Promise<void> {
    const { editor } = this.widget.content;
    const reached = await this.check(passed(await this.sentences(), cursorOf(editor)));
    if (reached && endsCheck(reached)) {
      putCursor(editor, reached.end);
    }
  }

  private async sentences(): Promise<ISentence[]> {
    const { session } = this.link;
    await this.widget.context.ready;
    await session.initialize();
    session.kernelPreference = { ...session.kernelPreference, shutdownOnDispose: true };
    if (session.session?.kernel?.name !== KERNEL) {
      await session.changeKernel({ name: KERNEL });
    }
    await this.link.settle();
    return this.link.statusOf(ID)?.sentences ?? [];
  }

  /** Gives the last of the first `count` sentences that EasyCrypt reached. */
  private async check(count: number): Promise<ISentence | undefined> {
    const reached = () => known(this.link.statusOf(ID)).slice(0, count);
    const accepted = () => reached().filter((sentence) => !endsCheck(sentence)).length;
    this.wanted = count;
    for (let asked = accepted(); asked < count && accepted() >= asked;) {
      asked = Math.min(count, asked + SENTENCES_AT_ONCE);
      this.paint();
      await this.link.request({ check: asked });
    }
    this.wanted = 0;
    this.paint();
    return reached().at(-1);
  }

  private paint(): void {
    if (this.widget.isDisposed) {
      return;
    }
    const sentences = (this.link.statusOf(ID)?.sentences ?? []).map((sentence, index) => {
      const isDone = sentence.goals !== undefined && !endsCheck(sentence);
      return index < this.wanted && !isDone ? { ...sentence, shade: 'checking' } : sentence;
    });
    shade(this.widget.content.model, sentences);
    this.widget.node.dataset.jazzlabSynced = String(this.link.isSynced && !this.wanted);
  }
}
