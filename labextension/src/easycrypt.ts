import { StreamLanguage } from '@codemirror/language';

import { blockComment, command, ICommentState, STRING, stylesOf } from './tokens';
import words from './words.json';

const STYLES = stylesOf({
  propertyName: words.easycrypt.tactics,
  keyword: words.easycrypt.keywords,
  builtin: words.easycrypt.types,
  atom: words.easycrypt.constants,
  invalid: words.easycrypt.escapes,
});

interface IState extends ICommentState {
  /** Inside a sentence, `%` and `%%` are operators. */
  inSentence: boolean;
  inCommand: boolean;
}

export const easycrypt = StreamLanguage.define<IState>({
  name: 'easycrypt',
  startState: () => ({ depth: 0, inSentence: false, inCommand: false }),
  token(stream, state) {
    state.inCommand &&= !stream.sol();
    if (stream.eatSpace()) {
      return null;
    }
    if (blockComment(stream, state, '(*', '*)')) {
      return 'comment';
    }
    if (!state.inSentence && command(stream)) {
      state.inCommand = true;
      return 'meta';
    }
    state.inSentence = !state.inCommand && !stream.match(/^\.(?=\s|$)/, false);
    if (stream.match(STRING)) {
      return 'string';
    }
    if (stream.match(/^\d+(?:\.\d+)?/)) {
      return 'number';
    }
    if (stream.match(/^[A-Za-z_'][\w']*/)) {
      const isQualified = /[\w']\.$/.test(stream.string.slice(0, stream.start));
      return (isQualified ? null : STYLES.get(stream.current())) ?? 'variableName';
    }
    if (stream.match(/^[-+*/\\%&|^!<>=~@$]/)) {
      return 'operator';
    }
    stream.next();
    return null;
  },
  languageData: {
    commentTokens: { block: { open: '(*', close: '*)' } },
    closeBrackets: { brackets: ['(', '[', '{', '"'] },
  },
});
