// What the kernel says of a cell, and how much of that survives an edit that it has not yet seen.

export interface ICellText {
  id: string;
  text: string;
}

export interface ISentence {
  start: number;
  end: number;
  /** checked, recorded, passed (accepted, then undone), failed, stopped, edited or checking. */
  shade?: string;
  /** The HTML of the goals after it, or of those that it failed on. Absent if it is not in force. */
  goals?: string;
  /** The error, what was printed, or how a lemma stands. */
  response?: string;
}

export interface ICellStatus {
  state: string;
  /** `{cell}` stands for the cell whose id is `cause`. */
  reason: string;
  cause: string | null;
  kind: string;
  /** The stamp on the outputs of the cell's latest run, if they have one. */
  run: string | null;
  count: number | null;
  /** Whether it must run before the cells below it can be checked. */
  needed: boolean;
  restsOn: string[];
  by: string;
  recorded: boolean;
  /** The goals before the first sentence, if they are known. */
  before: string | null;
  sentences: ISentence[];
}

/** The states in which a cell's result is about the text on the screen. */
export function isCurrent(status?: ICellStatus): boolean {
  return ['checked', 'failed', 'stopped', 'superseded'].includes(status?.state ?? '');
}

export function endsCheck(sentence?: ISentence): boolean {
  return sentence?.shade === 'failed' || sentence?.shade === 'stopped';
}

/** The first sentences, whose results are known. */
export function known(status?: ICellStatus): ISentence[] {
  return status?.sentences.filter((sentence) => sentence.goals !== undefined) ?? [];
}

export function passed(sentences: ISentence[], cursor: number): number {
  return sentences.filter((sentence) => sentence.end <= cursor).length;
}

/** The kernel counts code points, and the editor UTF-16 units. */
export function inEditorUnits(text: string, sentences: ISentence[]): ISentence[] {
  if (!/[\u{10000}-\u{10ffff}]/u.test(text)) {
    return sentences;
  }
  const units = [0];
  for (const point of text) {
    units.push(units[units.length - 1] + point.length);
  }
  return sentences.map((each) => ({ ...each, start: units[each.start], end: units[each.end] }));
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) {
    length += 1;
  }
  return length;
}

/** Of an answer about the cells `asked`, keeps what the edits up to `now` cannot have changed. */
export function surviving(
  answer: Map<string, ICellStatus>,
  asked: ICellText[],
  now: ICellText[],
): Map<string, ICellStatus> {
  const texts = new Map(now.map(({ id, text }) => [id, text]));
  const changed = new Set(asked.filter(({ id, text }) => texts.get(id) !== text).map(({ id }) => id));
  const kept = new Map<string, ICellStatus>();
  let isSameAbove = true;
  now.forEach(({ id, text }, index) => {
    const status = answer.get(id);
    isSameAbove &&= asked[index]?.id === id;
    if (status) {
      const isPlaced = isSameAbove || ['jasmin', 'other', 'answer'].includes(status.kind);
      const isSound = isPlaced && !status.restsOn.some((other) => other !== id && changed.has(other));
      if (isSound && !changed.has(id)) {
        kept.set(id, status);
      } else {
        const shared = isSound && isSameAbove ? sharedLength(asked[index].text, text) : 0;
        // A full stop ends a sentence only before a space.
        const limit = /\S/.test(text.charAt(shared)) ? shared - 1 : shared;
        kept.set(id, {
          ...status,
          state: 'waiting',
          reason: 'The text was edited, and the kernel has not yet said whether this holds.',
          before: isSound ? status.before : null,
          sentences: status.sentences.filter((sentence) => sentence.end <= limit),
        });
      }
    }
    isSameAbove &&= !changed.has(id);
  });
  return kept;
}
