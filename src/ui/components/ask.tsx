import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { withoutField } from "../lib/refusal.ts";
import { useTask } from "../lib/task.ts";
import { Field } from "./field.tsx";
import { FormDialog } from "./form-dialog.tsx";

interface Question {
  title: string;
  text?: ComponentChildren;
  /** Asks for one line of text too. */
  field?: { label: string; initial?: string; optional?: boolean };
  /** The button that goes ahead. */
  action: string;
  danger?: boolean;
  /** The dialog stays open while this runs, and shows why it failed. */
  run(typed: string): Promise<unknown>;
}

const asked = signal<Question & { key: number }>();
let count = 0;

export function ask(question: Question): void {
  asked.value = { ...question, key: ++count };
}

function QuestionDialog({ question }: { question: Question }) {
  const { title, text, field, action, danger, run } = question;
  const typed = useSignal(field?.initial ?? "");
  const task = useTask();
  const problem = task.error.value && withoutField(task.error.value);
  function close() {
    if (asked.peek() === question) asked.value = undefined;
  }
  return (
    <FormDialog
      title={title}
      action={action}
      danger={danger}
      task={task}
      problem={field ? undefined : problem}
      run={() => run(typed.value.trim()).then(close)}
      onClose={close}
    >
      {text && <p class="muted">{text}</p>}
      {field && <Field label={field.label} required={!field.optional} autofocus value={typed} problem={problem} />}
    </FormDialog>
  );
}

/** Shows whatever `ask` was last given. */
export const Questions = () => (asked.value ? <QuestionDialog key={asked.value.key} question={asked.value} /> : null);
