// A spreadsheet runs a cell that starts with a sign, and drops the zeros or the last digits of one that is all digits. An
// apostrophe before it prevents both. Text that has apostrophes there already gets one more, so that it can be undone.
// A NUL does not hide a sign, since a reader may drop it.

const RISKY_START = /^(?='*(?:[\s\0]*[=+\-@＝＋－＠]|[\t\r]|0\d+$|\d{12,}$))/;
const GUARDED_START = /^'(?='*(?:[\s\0]*[=+\-@＝＋－＠]|[\t\r]|0\d+$|\d{12,}$))/;

// A spreadsheet that expects another separator ignores the quotes, and starts a cell after any of these marks.
const INSIDE = {
  equals: { risky: /(?<=[,;\t\r\n])(?='*[ "\0]*=)/g, guarded: /(?<=[,;\t\r\n])'(?='*[ "\0]*=)/g },
  anySign: { risky: /(?<=[,;\t\r\n])(?='*[ "\0]*[=+\-@])/g, guarded: /(?<=[,;\t\r\n])'(?='*[ "\0]*[=+\-@])/g },
};

/** Text that can call nothing keeps its dashes, as a list in a note has them. */
const insideOf = (text: string) => (/[(|!]/.test(text) ? INSIDE.anySign : INSIDE.equals);

export const guarded = (text: string): string => text.replace(RISKY_START, "'").replace(insideOf(text).risky, "'");

export const unguarded = (text: string): string =>
  text.includes("'") ? text.replace(insideOf(text).guarded, "").replace(GUARDED_START, "") : text;
