import { X } from "lucide-preact";
import { counted } from "../../lib/words.ts";
import { isEnvFile } from "../../protocol/env-file.ts";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Notice } from "../components/notice.tsx";
import { useMove } from "../lib/router.ts";
import { useTask } from "../lib/task.ts";
import type { CodeStore } from "./code-store.ts";

const MAX_NAMED = 10;

/** Asks about each file that an upload would replace, and then says which files it skipped. */
export function UploadOutcome({ code }: { code: CodeStore }) {
  const task = useTask();
  const upload = code.upload.value;
  useMove(() => upload?.skipRest());
  if (!upload) return null;
  const { skipped, arrived } = upload;
  const undecided = upload.undecided.value;
  const [next] = undecided;

  if (next) {
    const decide = (replace: boolean) => () => task.run(() => upload.decide(next, replace));
    const [title, text] = isEnvFile(next.path)
      ? ["Replace secrets?", `The lines of ${next.path} become secrets. Any with the same names are gone for good.`]
      : [`Replace ${next.path}?`, "The file that is there now stays in History."];
    return (
      <Dialog key={next} title={title} onClose={decide(false)}>
        <div class="stack">
          <p class="muted">
            {text}
            {skipped.length + arrived.length + undecided.length > 1 && " Cancel skips only this file."}
          </p>
          <footer>
            <Button onClick={decide(false)}>Cancel</Button>
            <Button variant="danger" busy={task.busy.value} onClick={decide(true)}>
              Replace
            </Button>
          </footer>
        </div>
      </Dialog>
    );
  }

  if (skipped.length === 0) return null;
  function dismiss() {
    code.upload.value = undefined;
  }
  const reasons = skipped.slice(0, MAX_NAMED).map(({ path, reason }) => `\n${path}: ${reason}`);
  const others = skipped.slice(MAX_NAMED).map(({ path }) => path);
  return (
    <Notice tone="warning" action={<Button variant="quiet" icon={X} label="Dismiss" onClick={dismiss} />}>
      Uploaded {counted(arrived.length, "file")}, and skipped {skipped.length}.{reasons}
      {others.length > 0 && `\nAlso ${others.join(", ")}`}
    </Notice>
  );
}
