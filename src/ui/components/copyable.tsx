import { CopyButton } from "./copy-button.tsx";

/** An address or a key, with a button that copies it. */
export const Copyable = ({ text, label }: { text: string; label: string }) => (
  <div class="copyable">
    <code>{text}</code>
    <CopyButton text={text} label={label} />
  </div>
);
