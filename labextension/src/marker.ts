// Marks, in the editor, the sentence whose goal the panel shows.

import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, DecorationSet, EditorView } from '@codemirror/view';
import { Cell } from '@jupyterlab/cells';
import { CodeMirrorEditor } from '@jupyterlab/codemirror';

import { ISentence } from './proof';

const setSentence = StateEffect.define<ISentence | undefined>();

export const sentenceMarker = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, transaction) {
    const effect = transaction.effects.find((each) => each.is(setSentence));
    if (!effect) {
      return transaction.docChanged ? Decoration.none : marks;
    }
    const sentence: ISentence | undefined = effect.value;
    if (!sentence || sentence.start >= sentence.end || sentence.end > transaction.newDoc.length) {
      return Decoration.none;
    }
    const mark = Decoration.mark({ class: sentence.failed ? 'jazzlab-sentence-failed' : 'jazzlab-sentence' });
    return Decoration.set(mark.range(sentence.start, sentence.end));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function markSentence(cell: Cell, sentence?: ISentence): void {
  if (!cell.isDisposed && cell.editor instanceof CodeMirrorEditor) {
    cell.editor.editor.dispatch({ effects: setSentence.of(sentence) });
  }
}
