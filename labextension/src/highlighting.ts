// Both languages in files, in cells, and in cells that start with `%%language`.

import { language, Language, LanguageSupport, StreamLanguage } from '@codemirror/language';
import { Extension, Prec } from '@codemirror/state';
import { JupyterFrontEndPlugin } from '@jupyterlab/application';
import {
  EditorExtensionRegistry,
  IEditorExtensionRegistry,
  IEditorLanguageRegistry,
} from '@jupyterlab/codemirror';
import { textEditorIcon } from '@jupyterlab/ui-components';

import { easycrypt } from './easycrypt';
import { jasmin } from './jasmin';

const LANGUAGES = [
  { name: 'jasmin', alias: ['jazz'], displayName: 'Jasmin', extensions: ['jazz', 'jinc'], parser: jasmin },
  {
    name: 'easycrypt',
    alias: ['ec'],
    displayName: 'EasyCrypt',
    extensions: ['ec', 'eca'],
    parser: easycrypt,
  },
];

const HEADER = /^\s*%%(\w+)/;
const HEADER_SEARCH_LENGTH = 200;
// A cell's own language loads late, and CodeMirror cannot be left with none in the meantime.
const PLAIN = StreamLanguage.define({ token: (stream) => (stream.skipToEnd(), null) });

/** CodeMirror parses with the first language on offer, so one of higher precedence displaces the cell's. */
function languageOfHeader(parsers: Map<string, Language>): Extension {
  const chosen = Prec.highest(
    language.computeN(['doc'], (state) => {
      const parser = parsers.get(HEADER.exec(state.sliceDoc(0, HEADER_SEARCH_LENGTH))?.[1] ?? '');
      return parser ? [parser] : [];
    }),
  );
  return [chosen, Prec.lowest(PLAIN)];
}

export const highlighting: JupyterFrontEndPlugin<void> = {
  id: 'jazzlab:highlighting',
  description: 'Highlights Jasmin and EasyCrypt.',
  autoStart: true,
  requires: [IEditorLanguageRegistry, IEditorExtensionRegistry],
  activate: async (app, languages: IEditorLanguageRegistry, editorExtensions: IEditorExtensionRegistry) => {
    const parsers = new Map<string, Language>();
    for (const { name, alias, displayName, extensions, parser } of LANGUAGES) {
      const mime = `text/x-${name}`;
      parsers.set(name, parser);
      languages.addLanguage({
        name,
        alias,
        displayName,
        mime,
        extensions,
        support: new LanguageSupport(parser),
      });
      app.docRegistry.addFileType({
        name,
        displayName,
        mimeTypes: [mime],
        extensions: extensions.map((extension) => `.${extension}`),
        icon: textEditorIcon,
      });
    }
    editorExtensions.addExtension({
      name: 'jazzlab:cell-language',
      factory: ({ inline }) =>
        inline ? EditorExtensionRegistry.createImmutableExtension(languageOfHeader(parsers)) : null,
    });
    const python = (await languages.getLanguage('text/x-python'))?.support?.language;
    if (python) {
      parsers.set('python', python);
    }
  },
};
