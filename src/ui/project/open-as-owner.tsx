import { UserRoundKey } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { api } from "../lib/api.ts";
import { useTask } from "../lib/task.ts";

export function OpenAsOwner({ projectId }: { projectId: string }) {
  const task = useTask();
  const open = () =>
    task.run(async () => {
      const { url } = await api<{ url: string }>("POST", `/projects/${projectId}/live/owner-link`);
      window.open(url, "_blank", "noopener");
    });
  return (
    <section class="stack" aria-labelledby="live-owner">
      <h2 id="live-owner">The live app's owner</h2>
      <p class="muted">This signs you in to the live app as its owner, the same user as “Owner” in Preview.</p>
      <div class="row">
        <Button icon={UserRoundKey} busy={task.busy.value} onClick={open}>
          Open as owner
        </Button>
      </div>
      <Problem text={task.error.value} />
    </section>
  );
}
