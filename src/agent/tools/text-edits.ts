const BOM = "\uFEFF";

export interface TextEdit {
  oldText: string;
  newText: string;
}

/** In pieces, since a replacement keeps tens of bytes for each match until its result is read. */
function toLf(text: string): string {
  if (!text.includes("\r\n")) return text;
  const pieces = [];
  for (let at = 0, end = 0; at < text.length; at = end) {
    end = text.indexOf("\n", at + 65_536) + 1 || text.length;
    pieces.push(text.slice(at, end).split("\r\n").join("\n"));
  }
  return pieces.join("");
}

const withoutBom = (text: string) => (text.startsWith(BOM) ? text.slice(1) : text);

function count(text: string, part: string): number {
  let found = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) found++;
  return found;
}

/** Gives a text the line ending that most lines of `file` have. */
function inEndingsOf(file: string): (text: string) => string {
  const hasCrlf = file.includes("\r\n") && count(file, "\r\n") * 2 > count(file, "\n");
  return (text) => (hasCrlf ? toLf(text).replaceAll("\n", "\r\n") : text);
}

/** New content for a file, in that file's line endings and with its byte order mark. */
export function inStyleOf(file: string, text: string): string {
  return (file.startsWith(BOM) && !text.startsWith(BOM) ? BOM : "") + inEndingsOf(file)(text);
}

/** Where an offset in the file's LF form lies in the file itself. */
function offsetIn(file: string, lfOffset: number): number {
  let offset = lfOffset;
  for (let at = file.indexOf("\r\n"); at >= 0 && at < offset; at = file.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** Applies every edit or none. Each is matched against the file as it was, and bytes outside the matches stay. */
export function applyEdits(file: string, edits: TextEdit[]): string {
  const [lf, styled] = [toLf(file), inEndingsOf(file)];
  const spans = edits.map(({ oldText, newText }, index) => {
    const name = `edits[${index}].oldText`;
    const wanted = withoutBom(toLf(oldText));
    if (wanted === "") throw new Error(`${name} is empty. To replace a whole file, use write_file.`);
    const start = lf.indexOf(wanted);
    if (start < 0)
      throw new Error(`${name} is not in the file, so nothing was changed. Read the file, and copy the text exactly.`);
    if (lf.includes(wanted, start + 1)) {
      throw new Error(
        `${name} has ${Math.max(2, count(lf, wanted))} matches, so nothing was changed. Include more of the lines around it.`,
      );
    }
    const text = styled(oldText.startsWith(BOM) ? withoutBom(newText) : newText);
    return { name, start: offsetIn(file, start), end: offsetIn(file, start + wanted.length), text };
  });

  let result = "";
  let done = 0;
  for (const { name, start, end, text } of spans.sort((a, b) => a.start - b.start)) {
    if (start < done) throw new Error(`${name} overlaps another edit, so nothing was changed. Merge the two.`);
    result += file.slice(done, start) + text;
    done = end;
  }
  return result + file.slice(done);
}
