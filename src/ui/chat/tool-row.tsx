import {
  FilePen,
  FilePlus,
  FileText,
  type LucideIcon,
  MessageCircleQuestionMark,
  SquareTerminal,
  Wrench,
} from "lucide-preact";
import type { ChatItem, ToolState } from "../../protocol/chat.ts";
import { Spinner } from "../components/button.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { Output } from "../components/output.tsx";

type ToolItem = Extract<ChatItem, { kind: "tool" }>;

const TOOLS: Record<string, { icon: LucideIcon; verb: string }> = {
  bash: { icon: SquareTerminal, verb: "Run" },
  read_file: { icon: FileText, verb: "Read" },
  write_file: { icon: FilePlus, verb: "Write" },
  edit: { icon: FilePen, verb: "Edit" },
  ask: { icon: MessageCircleQuestionMark, verb: "Ask" },
};

const STATES: Record<ToolState, string> = {
  running: "Running",
  done: "Done",
  failed: "Failed",
  interrupted: "Did not finish",
};

export function ToolRow({ item: { name, subject, detail, state } }: { item: ToolItem }) {
  const { icon: Icon, verb } = (Object.hasOwn(TOOLS, name) && TOOLS[name]) || { icon: Wrench, verb: name };
  const summary = (
    <>
      {state === "running" ? <Spinner /> : <Icon />}
      <span>{verb}</span>
      <code class="subject">{subject}</code>
      <span class={state === "done" || state === "running" ? "unseen" : `state ${state}`}>{STATES[state]}</span>
    </>
  );
  const output = detail || (state === "running" ? "Nothing yet." : "No output.");
  return (
    <Disclosure summary={summary}>
      <Output text={name === "bash" ? `$ ${subject}\n${output}` : output} diff={name === "edit" && state === "done"} />
    </Disclosure>
  );
}
