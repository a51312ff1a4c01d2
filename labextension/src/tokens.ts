// What the two tokenizers share.

import { StringStream } from '@codemirror/language';

export interface ICommentState {
  /** How many block comments are open. They nest in both languages. */
  depth: number;
}

/** Reads to the end of a block comment or of the line. False if the stream is not at or in one. */
export function blockComment(
  stream: StringStream,
  state: ICommentState,
  open: string,
  close: string,
): boolean {
  if (state.depth === 0 && !stream.match(open, false)) {
    return false;
  }
  do {
    if (stream.match(open)) {
      state.depth += 1;
    } else if (stream.match(close)) {
      state.depth -= 1;
    } else {
      stream.next();
    }
  } while (state.depth > 0 && !stream.eol());
  return true;
}

/** Reads `%name` or `%%name`, if it is first on its line. */
export function command(stream: StringStream): boolean {
  return stream.string.slice(0, stream.pos).trim() === '' && !!stream.match(/^%%?[A-Za-z_]\w*/);
}

/** From `{ style: words }` to the style of each word. */
export function stylesOf(groups: Record<string, string[]>): Map<string, string> {
  return new Map(Object.entries(groups).flatMap(([style, words]) => words.map((word) => [word, style])));
}

export const STRING = /^"(?:\\.|[^"\\])*"?/;
