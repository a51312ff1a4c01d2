// The side panel that shows the goal at the cursor.

import { CodeEditor } from '@jupyterlab/codeeditor';
import { IRenderMime } from '@jupyterlab/rendermime';
import { Widget } from '@lumino/widgets';

import { cursorOf, IProofDocument, putCursor, reasonOf } from './document';
import { linkNames } from './references';
import { markSentence } from './shading';
import { endsCheck, ICellStatus, ISentence, known, passed } from './status';

const OPENS_WIDE = 'jazzlab-mod-opensWide';
const LAYOUT_MILLISECONDS = 500;
const RECORDED = 'These goals are recorded, and not checked on this machine.';
const NOT_CHECKED = '<p>This is not checked yet. Press Next, or To cursor, to see its goals.</p>';

function append(parent: HTMLElement, tag: string, part: string): HTMLElement {
  const element = parent.appendChild(document.createElement(tag));
  element.className = `jazzlab-Goals-${part}`;
  return element;
}

function placeOf(status: ICellStatus, count: number, sentence?: ISentence): string {
  const start = status.kind === 'file' ? 'At the start' : 'Before this cell';
  const verb = endsCheck(sentence) ? (sentence?.shade === 'failed' ? 'Failed at' : 'Stopped at') : 'After';
  return [sentence ? `${verb} ${count} of ${status.sentences.length}` : start, status.by]
    .filter(Boolean)
    .join(' · ');
}

export class GoalPanel extends Widget {
  private readonly bar = append(this.node, 'div', 'bar');
  private readonly place = append(this.bar, 'span', 'place');
  private readonly note = append(this.node, 'div', 'note');
  private readonly goal = append(this.node, 'div', 'goal');
  /** Emptied whenever the goal changes. */
  private readonly suggestions = append(this.node, 'div', 'suggestions');
  private proof: IProofDocument | null = null;
  private marked: CodeEditor.IModel | null = null;
  private html = '';
  /** How many sentences come before the goal that is shown, and where they end. */
  private shown = { count: 0, end: 0 };

  constructor(private readonly sanitizer: IRenderMime.ISanitizer) {
    super();
    this.id = 'jazzlab-goals';
    this.addClass('jazzlab-Goals');
    this.addClass(OPENS_WIDE);
    this.goal.setAttribute('aria-live', 'polite');
  }

  addButton(label: string, caption: string, action: () => void): void {
    const button = document.createElement('button');
    button.textContent = label;
    button.title = caption;
    button.onclick = action;
    this.place.before(button);
  }

  follow(proof: IProofDocument | null): void {
    this.proof?.link.changed.disconnect(this.update, this);
    this.proof = proof;
    proof?.link.changed.connect(this.update, this);
    this.update();
  }

  /** Lists tactics for the goal that is shown. A click on one inserts it there. */
  async suggest(): Promise<void> {
    const { proof } = this;
    await proof?.link.settle();
    this.onUpdateRequest();
    const place = proof?.place();
    if (!proof || !place) {
      return;
    }
    const trying = Object.assign(document.createElement('p'), { textContent: 'Trying tactics…' });
    this.suggestions.replaceChildren(trying);
    const html = await proof.link.request({ suggest: { cell: place.id, after: this.shown.count } });
    if (!trying.isConnected) {
      return;
    }
    this.suggestions.innerHTML = typeof html === 'string' ? html : '<p>Check the text up to here first.</p>';
    for (const tactic of Array.from(this.suggestions.querySelectorAll<HTMLElement>('.jazzlab-tactic'))) {
      Object.assign(tactic, { title: 'Insert this', role: 'button', tabIndex: 0 });
      tactic.onclick = () => this.insert(tactic.textContent);
      tactic.onkeyup = ({ key }) => key === 'Enter' && tactic.click();
    }
  }

  private insert(tactic: string): void {
    const editor = this.proof?.place()?.editor;
    if (editor) {
      const text = editor.model.sharedModel.getSource();
      const { count, end } = this.shown;
      const at = count ? end : (/^\s*%%.*\n/.exec(text)?.[0].length ?? 0);
      const indent = /^ */.exec(text.slice(text.lastIndexOf('\n', at - 1) + 1))?.[0] ?? '';
      const added = count ? `\n${indent}${tactic}` : `${tactic}\n`;
      editor.model.sharedModel.updateSource(at, at, added);
      // Before the new sentence, so that Next checks it.
      putCursor(editor, at);
      this.suggestions.replaceChildren();
    }
  }

  protected onAfterShow(): void {
    // A side bar has no preferred width, but keeps the one that it has once been forced to.
    setTimeout(() => {
      this.removeClass(OPENS_WIDE);
      this.parent?.fit();
    }, LAYOUT_MILLISECONDS);
    this.update();
  }

  protected onUpdateRequest(): void {
    const place = this.proof?.place();
    if (this.marked && this.marked !== place?.editor.model) {
      markSentence(this.marked);
    }
    this.marked = place?.editor.model ?? null;
    if (!this.proof || !place) {
      return this.display('', [], '<p>Put the cursor in EasyCrypt text to see its goals.</p>');
    }
    const { status, editor, trusted } = place;
    const results = known(status);
    const atCursor = passed(status?.sentences ?? [], cursorOf(editor));
    const count = Math.min(atCursor, results.length);
    const sentence = results[count - 1];
    const accepted = endsCheck(sentence) ? count - 1 : count;
    this.shown = { count: accepted, end: results[accepted - 1]?.end ?? 0 };
    markSentence(editor.model, status?.state === 'saved' ? undefined : sentence);
    this.node.dataset.jazzlabOutput = status?.state === 'saved' ? 'saved' : 'current';
    const note = status ? reasonOf(status, this.proof) : [];
    const goals = sentence ? sentence.goals : status?.before;
    if (!status || goals === null || goals === undefined || (!goals && !sentence && atCursor > 0)) {
      return this.display('', note, status?.state === 'running' ? '<p>Being checked…</p>' : NOT_CHECKED);
    }
    if (count < atCursor && !endsCheck(sentence)) {
      note.push(' The text up to the cursor is not all checked: these are the last goals that are.');
    }
    const html = (sentence?.response ?? '') + goals || '<p>No proof is open here.</p>';
    this.display(
      placeOf(status, count, sentence),
      status.recorded ? [...note, ` ${RECORDED}`] : note,
      trusted ? html : this.sanitizer.sanitize(html),
    );
    if (status.state !== 'saved') {
      linkNames(this.goal, this.proof);
    }
  }

  private display(place: string, note: (Node | string)[], html: string): void {
    this.place.textContent = place;
    this.note.replaceChildren(...note.filter(Boolean));
    if (html !== this.html) {
      this.goal.innerHTML = this.html = html;
      this.suggestions.replaceChildren();
    }
  }
}
