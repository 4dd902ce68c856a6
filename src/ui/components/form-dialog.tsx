import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Task } from "../lib/task.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Form } from "./form.tsx";
import { Problem } from "./notice.tsx";

interface FormDialogProps {
  title: string;
  /** The button that goes ahead. */
  action: string;
  danger?: boolean;
  task: Task;
  /** A failure that no field shows. */
  problem: string | undefined;
  run(): Promise<unknown>;
  /** What came of it, which takes the form's place. */
  outcome?: ComponentChildren;
  onClose(): void;
  children: ComponentChildren;
}

/** It takes the focus, which was on a button that has gone. */
function Outcome({ onClose, children }: Pick<FormDialogProps, "onClose" | "children">) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return (
    <div ref={element} class="stack outcome" tabIndex={-1}>
      {children}
      <footer>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </footer>
    </div>
  );
}

export function FormDialog(props: FormDialogProps) {
  const { title, action, danger, task, problem, run, outcome, onClose, children } = props;
  return (
    <Dialog title={title} onClose={onClose}>
      {outcome ? (
        <Outcome onClose={onClose}>{outcome}</Outcome>
      ) : (
        <Form class="stack" onSubmit={() => task.run(run)}>
          {children}
          <Problem text={problem} />
          <footer>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant={danger ? "danger" : "primary"} busy={task.busy.value}>
              {action}
            </Button>
          </footer>
        </Form>
      )}
    </Dialog>
  );
}
