// The side panel that shows the goal at the cursor.

import { Cell } from '@jupyterlab/cells';
import { IRenderMime } from '@jupyterlab/rendermime';
import { Widget } from '@lumino/widgets';

import { markSentence } from './marker';
import { cursorOf, IProof, isEasyCrypt, passed, proofOf } from './proof';

const OPENS_WIDE = 'jazzlab-mod-opensWide';
const LAYOUT_MILLISECONDS = 500;

function noteOn(proof: IProof): string {
  if (proof.stale) {
    return 'This cell no longer holds. Run it again.';
  }
  if (proof.edited) {
    return 'This cell was edited after it ran. Run it again to bring the goals up to date.';
  }
  return proof.recorded ? 'These goals are recorded, and not checked on this machine.' : '';
}

function append(parent: HTMLElement, tag: string, part: string): HTMLElement {
  const element = parent.appendChild(document.createElement(tag));
  element.className = `jazzlab-Goals-${part}`;
  return element;
}

export class GoalPanel extends Widget {
  private readonly bar = append(this.node, 'div', 'bar');
  private readonly place = append(this.bar, 'span', 'place');
  private readonly note = append(this.node, 'div', 'note');
  private readonly goal = append(this.node, 'div', 'goal');
  private cell: Cell | null = null;
  private html = '';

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

  follow(cell: Cell | null): void {
    if (this.cell && this.cell !== cell) {
      markSentence(this.cell);
    }
    this.cell = cell;
    this.update();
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
    const cell = this.cell?.isDisposed || this.cell?.model.isDisposed ? null : this.cell;
    if (!cell || !isEasyCrypt(cell)) {
      return this.display('', '', '<p>Put the cursor in an EasyCrypt cell to see its goals.</p>');
    }
    const proof = proofOf(cell);
    if (!proof) {
      markSentence(cell);
      return this.display('', '', '<p>Run this cell, or press Next, to see its goals.</p>');
    }
    const count = passed(proof, cursorOf(cell));
    const sentence = proof.sentences[count - 1];
    markSentence(cell, proof.edited ? undefined : sentence);
    const place = sentence
      ? `${sentence.failed ? 'Failed at' : 'After'} ${count} of ${proof.sentences.length}`
      : 'Before this cell';
    const parts = (sentence?.response ?? '') + (sentence?.html ?? proof.before);
    const html = proof.stale ? '' : parts || '<p>No proof is open here.</p>';
    this.display(
      proof.stale ? '' : `${place} · ${proof.by}`,
      noteOn(proof),
      proof.trusted ? html : this.sanitizer.sanitize(html),
    );
  }

  private display(place: string, note: string, html: string): void {
    this.place.textContent = place;
    this.note.textContent = note;
    if (html !== this.html) {
      this.goal.innerHTML = this.html = html;
    }
  }
}
