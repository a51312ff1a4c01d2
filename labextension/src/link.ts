// Sends a document's cells to its kernel after every edit and reconnection, and holds the answer.

import { ISessionContext } from '@jupyterlab/apputils';
import { Kernel, KernelMessage } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';

import { ICellStatus, ICellText, inEditorUnits, surviving } from './status';

const TARGET = 'jazzlab.status';
const VERSION = 1;
/** An idle kernel answers sooner than this, so shading does not blink with each key. */
const PATIENCE_MILLISECONDS = 200;
/** A Python kernel refuses until it has loaded JazzLab. */
const MOST_ATTEMPTS = 2;
const UP = ['idle', 'busy', 'unknown'];

interface IReport {
  version: number;
  revision: number;
  cells: Record<string, ICellStatus>;
  /** The HTML that `cells` refers to by id, unless the previous report did too. */
  fragments: Record<string, string>;
  numbers: Record<string, string>;
}

export interface ILinked {
  cells(): ICellText[];
  isWanted(): boolean;
  /** The name of an `.ec` file. */
  file?: string;
}

function areSame(a: ICellText[], b?: ICellText[]): boolean {
  return a.length === b?.length && a.every(({ id, text }, n) => id === b[n].id && text === b[n].text);
}

/** JupyterLab's own comm objects work on only one connection to a kernel, which may be another's. */
function post(kernel: Kernel.IKernelConnection, msgType: 'comm_open' | 'comm_msg', content: object) {
  const options = { msgType, channel: 'shell', session: kernel.clientId, username: kernel.username, content };
  type Options = KernelMessage.IOptions<KernelMessage.ICommMsgMsg<'shell'>>;
  return kernel.sendShellMessage(KernelMessage.createMessage(options as Options)).done;
}

export class KernelLink {
  readonly changed = new Signal<KernelLink, void>(this);
  /** The id of the cell behind each name that the kernel's messages use, such as "cell 7". */
  numbers: Record<string, string> = {};
  private comm: string | null = null;
  private revision = 0;
  private readonly asked = new Map<number, ICellText[]>();
  private answer: { revision: number; cells: Map<string, ICellStatus> } | null = null;
  private fragments: Record<string, string> = {};
  private view: Map<string, ICellStatus> | null = null;
  private pending: Promise<void> | null = null;
  private failures = 0;
  private patience = 0;
  private reply: unknown;

  constructor(
    readonly session: ISessionContext,
    private readonly document: ILinked,
  ) {
    session.iopubMessage.connect(this.onMessage, this);
    session.kernelChanged.connect(this.reset, this);
    session.connectionStatusChanged.connect(this.reset, this);
    session.statusChanged.connect((_, status) => {
      if (['starting', 'restarting', 'autorestarting', 'terminating', 'dead'].includes(status)) {
        this.reset();
      } else if (status === 'idle' && !this.comm) {
        this.ask();
      }
    }, this);
    this.ask();
  }

  /** Whether the kernel has answered about the text as it now stands. */
  get isSynced(): boolean {
    return !!this.answer && areSame(this.document.cells(), this.asked.get(this.answer.revision));
  }

  statusOf(id: string): ICellStatus | undefined {
    if (this.answer && !this.view) {
      const asked = this.asked.get(this.answer.revision) ?? [];
      this.view = surviving(this.answer.cells, asked, this.document.cells());
    }
    return this.view?.get(id);
  }

  edited(): void {
    this.view = null;
    queueMicrotask(() => this.ask());
    this.patience ||= window.setTimeout(() => this.announce(), PATIENCE_MILLISECONDS);
  }

  /** Asks at once, even if an earlier question is open, so that the kernel hears before what is sent next. */
  flush(): void {
    if (!areSame(this.document.cells(), this.asked.get(this.revision)) && this.comm) {
      void this.send();
    }
  }

  /** Tries again a kernel that has refused. */
  retry(): void {
    this.failures = 0;
    this.ask();
  }

  /** Waits until the kernel has answered about the present text, or cannot. */
  async settle(): Promise<void> {
    await this.session.ready;
    await this.session.session?.kernel?.info;
    this.retry();
    while (this.pending) {
      await this.pending;
    }
  }

  /** Has the kernel act on the present text, and gives its reply, if it sends one. */
  async request(action: object): Promise<unknown> {
    this.reply = undefined;
    await this.send(action);
    return this.reply;
  }

  private ask(): void {
    if (!this.pending && this.failures < MOST_ATTEMPTS && this.document.isWanted() && !this.isSynced) {
      void this.send();
    }
  }

  private send(action = {}): Promise<void> {
    const kernel = this.runningKernel();
    if (!kernel) {
      return Promise.resolve();
    }
    if (!this.comm) {
      this.comm = `${kernel.clientId}-${this.revision}`;
      post(kernel, 'comm_open', { comm_id: this.comm, target_name: TARGET, data: {} }).catch(() => undefined);
    }
    const revision = ++this.revision;
    const cells = this.document.cells();
    this.asked.set(revision, cells);
    const file = this.document.file ?? null;
    const data = { version: VERSION, revision, cells, file, ...action };
    const finish = () => {
      if (this.pending !== pending) {
        return;
      }
      this.pending = null;
      if (this.answer?.revision !== revision) {
        // Another program may have restarted the kernel, or an interrupt may have met the question.
        this.failures += 1;
        this.forget();
      }
      this.ask();
    };
    const pending: Promise<void> = post(kernel, 'comm_msg', { comm_id: this.comm, data }).then(
      finish,
      finish,
    );
    return (this.pending = pending);
  }

  private runningKernel(): Kernel.IKernelConnection | null {
    const kernel = this.session.session?.kernel;
    const isUp = kernel?.connectionStatus === 'connected' && UP.includes(kernel.status);
    return isUp ? kernel : null;
  }

  private onMessage(_: unknown, message: KernelMessage.IMessage): void {
    if (KernelMessage.isCommMsgMsg(message) && message.content.comm_id === this.comm) {
      this.receive(message.content.data);
    } else if (KernelMessage.isCommCloseMsg(message) && message.content.comm_id === this.comm) {
      this.failures += 1;
      this.forget();
    }
  }

  private receive(data: Record<string, unknown>): void {
    if ('reply' in data) {
      this.reply = data.reply;
      return;
    }
    const report = data as unknown as IReport;
    const asked = this.asked.get(report.revision);
    if (report.version !== VERSION || !asked) {
      return;
    }
    const available = { ...this.fragments, ...report.fragments };
    this.fragments = {};
    const html = (name: string) => (this.fragments[name] = available[name]);
    const cells = new Map<string, ICellStatus>();
    for (const { id, text } of asked) {
      const status = report.cells[id];
      const sentences = status.sentences.map((each) =>
        each.goals && each.response
          ? { ...each, goals: html(each.goals), response: html(each.response) }
          : each,
      );
      const before = status.before && html(status.before);
      cells.set(id, { ...status, before, sentences: inEditorUnits(text, sentences) });
    }
    for (const revision of this.asked.keys()) {
      if (revision < report.revision) {
        this.asked.delete(revision);
      }
    }
    this.answer = { revision: report.revision, cells };
    this.numbers = report.numbers;
    this.failures = 0;
    this.announce();
  }

  private reset(): void {
    this.pending = null;
    this.forget();
    this.retry();
  }

  private forget(): void {
    this.comm = this.answer = null;
    this.numbers = {};
    this.announce();
  }

  private announce(): void {
    window.clearTimeout(this.patience);
    this.patience = 0;
    this.view = null;
    this.changed.emit();
  }
}
