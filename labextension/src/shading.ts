// Shades the sentences in an editor, and marks the one whose goal the panel shows.

import { Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, DecorationSet, EditorView, ViewPlugin } from '@codemirror/view';
import { CodeEditor } from '@jupyterlab/codeeditor';

import { endsCheck, ISentence } from './status';

interface IMark {
  start: number;
  end: number;
  name: string;
}

/** One set of marks for each editor model. A cell gets its editor late, and may have several. */
class Layer {
  private readonly marks = new WeakMap<CodeEditor.IModel, IMark[]>();
  private readonly views = new WeakMap<CodeEditor.IModel, Set<EditorView>>();
  private readonly replace = StateEffect.define<IMark[]>();

  set(model: CodeEditor.IModel, marks: IMark[]): void {
    if (JSON.stringify(marks) !== JSON.stringify(this.marks.get(model) ?? []) || this.edited.delete(model)) {
      this.marks.set(model, marks);
      this.views.get(model)?.forEach((view) => view.dispatch({ effects: this.replace.of(marks) }));
    }
  }

  /** The models whose marks have been moved by an edit since they were set. */
  private readonly edited = new WeakSet<CodeEditor.IModel>();

  extension(model: CodeEditor.IModel): Extension {
    const field = StateField.define<DecorationSet>({
      create: (state) => decorations(this.marks.get(model) ?? [], state.doc.length),
      update: (old, transaction) => {
        const effect = transaction.effects.find((each) => each.is(this.replace));
        if (transaction.docChanged) {
          this.edited.add(model);
        }
        return effect ? decorations(effect.value, transaction.newDoc.length) : old.map(transaction.changes);
      },
      provide: (self) => EditorView.decorations.from(self),
    });
    const registration = ViewPlugin.define((view) => {
      const views = this.views.get(model) ?? new Set();
      this.views.set(model, views.add(view));
      return { destroy: () => views.delete(view) };
    });
    return [field, registration];
  }
}

function decorations(marks: IMark[], length: number): DecorationSet {
  const inside = marks.filter(({ start, end }) => start < end && end <= length);
  return Decoration.set(
    inside.map(({ start, end, name }) => Decoration.mark({ class: name }).range(start, end)),
  );
}

const shades = new Layer();
const marker = new Layer();

export function shading(model: CodeEditor.IModel): Extension {
  return [marker.extension(model), shades.extension(model)];
}

export function shade(model: CodeEditor.IModel, sentences: ISentence[]): void {
  const marks: IMark[] = [];
  for (const { start, end, shade } of sentences.filter((sentence) => sentence.shade)) {
    const name = `jazzlab-shade-${shade}`;
    const last = marks.at(-1);
    if (last?.name === name) {
      last.end = end;
    } else {
      marks.push({ start, end, name });
    }
  }
  shades.set(model, marks);
}

export function markSentence(model: CodeEditor.IModel, sentence?: ISentence): void {
  const name = endsCheck(sentence) ? 'jazzlab-sentence-failed' : 'jazzlab-sentence';
  marker.set(model, sentence ? [{ start: sentence.start, end: sentence.end, name }] : []);
}
