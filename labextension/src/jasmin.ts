import { StreamLanguage } from '@codemirror/language';

import { blockComment, command, ICommentState, STRING, stylesOf } from './tokens';
import words from './words.json';

interface IState extends ICommentState {
  braces: number;
  afterFn: boolean;
}

// JupyterLab's themes leave `typeName` uncoloured, so types take the colour of built-in names.
const STYLES = stylesOf({
  keyword: [...words.jasmin.keywords, ...words.jasmin.storage],
  builtin: words.jasmin.types,
  atom: words.jasmin.constants,
});

export const jasmin = StreamLanguage.define<IState>({
  name: 'jasmin',
  startState: () => ({ depth: 0, braces: 0, afterFn: false }),
  token(stream, state) {
    if (stream.eatSpace()) {
      return null;
    }
    if (blockComment(stream, state, '/*', '*/') || stream.match(/^\/\/.*/)) {
      return 'comment';
    }
    if (state.braces === 0 && command(stream)) {
      return 'meta';
    }
    if (stream.match(STRING) || stream.match(/^'(?:\\.|[^'\\])*'/)) {
      return 'string';
    }
    if (stream.match(/^#(?:\[\s*)?\w+/)) {
      return stream.current().includes('[') ? 'meta' : 'propertyName';
    }
    if (stream.match(/^\d+[us]i?\d*\b/)) {
      return 'builtin';
    }
    if (stream.match(/^\d\w*/)) {
      return 'number';
    }
    if (stream.match(/^\w+/)) {
      const isFunctionName = state.afterFn;
      state.afterFn = stream.current() === 'fn';
      return isFunctionName ? 'def' : (STYLES.get(stream.current()) ?? 'variableName');
    }
    if (stream.match(/^(?:<<r|>>r|[<>]=?[su]|>>[su])\b/) || stream.match(/^[-+*/%&|^!<>=?]/)) {
      return 'operator';
    }
    const character = stream.next();
    state.braces = Math.max(0, state.braces + Number(character === '{') - Number(character === '}'));
    return null;
  },
  indent: (state, textAfter, context) => (state.braces - Number(textAfter.startsWith('}'))) * context.unit,
  languageData: {
    commentTokens: { line: '//', block: { open: '/*', close: '*/' } },
    indentOnInput: /^\s*\}$/,
  },
});
