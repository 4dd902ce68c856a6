const toneOf = (line: string) => (line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : undefined);

/** A command's output, a file or a diff, as plain text. */
export const Output = ({ text, diff }: { text: string; diff?: boolean }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
  <pre class="output" tabIndex={0}>
    {diff ? text.split("\n").map((line) => <span class={toneOf(line)}>{`${line}\n`}</span>) : text}
  </pre>
);
