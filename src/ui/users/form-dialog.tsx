import type { ComponentChildren } from "preact";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Form } from "../components/form.tsx";
import { Problem } from "../components/notice.tsx";
import type { Task } from "../lib/task.ts";

interface FormDialogProps {
  title: string;
  /** The button that goes ahead. */
  action: string;
  danger?: boolean;
  task: Task;
  /** A failure that no field shows. */
  problem: string | undefined;
  run(): Promise<unknown>;
  onClose(): void;
  children: ComponentChildren;
}

export const FormDialog = ({ title, action, danger, task, problem, run, onClose, children }: FormDialogProps) => (
  <Dialog title={title} onClose={onClose}>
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
  </Dialog>
);
