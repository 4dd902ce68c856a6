/** A line of a file, split into what runs and what only speaks to a reader. */
export interface Line {
  code: string;
  /** With its markers, as it was written. */
  comment: string;
  indent: number;
}

const PROSE = /\.(?:mdx?|markdown|txt|rst)$/i;
const HASH_IS_CODE = /\.(?:[cm]?[jt]sx?|s?css|html?|svg|json)$/i;

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/;
const BLOCK = /(?<![\w*/])\/\*.*?(?:\*\/|$)|<!--.*?(?:-->|$)/;
/** A spread has no space after its dots. */
const ELLIPSIS = /^(?:\.\.\.(?:\s.*)?|….*)$/;

function tokensOf(path: string): RegExp {
  const forms = [BLOCK, ELLIPSIS];
  if (PROSE.test(path)) forms.push(/^[*_]*(?:\[(?![ x]\])[^\]]*\]|\([^)]*\))[*_]*$/, /^\/\/.*/);
  else forms.push(/(?<=^|[\s;,{])\/\/.*/);
  if (/\.sql$/i.test(path)) forms.push(/--.*/);
  else if (!PROSE.test(path) && !HASH_IS_CODE.test(path)) forms.push(/(?<=^|\s)#(?!!).*/);
  return new RegExp(`${STRING.source}|(${forms.map(({ source }) => source).join("|")})`, "g");
}

/** A longer line is generated or data, and would be slow to search. */
const MAX_SEARCHED_CHARACTERS = 1000;

/** By the look of each line, since the file may be in any language and need not parse. */
export function linesOf(path: string, text: string): Line[] {
  const tokens = tokensOf(path);
  let closer: string | undefined;
  return text.split("\n").map((raw) => {
    const [line, indent] = [raw.trim(), raw.length - raw.trimStart().length];
    if (closer) {
      if (line.includes(closer)) closer = undefined;
      return { code: "", comment: line, indent };
    }
    if (line.length > MAX_SEARCHED_CHARACTERS) return { code: line, comment: "", indent };
    let comment = "";
    const rest = line.replace(tokens, (token, found?: string) => {
      if (found === undefined) return token;
      comment ||= found;
      const end = found.startsWith("/*") ? "*/" : found.startsWith("<!--") ? "-->" : undefined;
      if (end && !found.endsWith(end) && /^\{?$/.test(line.slice(0, -found.length))) closer = end;
      return "";
    });
    // The braces around a comment in JSX belong to it.
    return { code: comment && /^\{\s*\}?$/.test(rest) ? "" : rest.trim(), comment, indent };
  });
}
