import { Check, GitBranch, Plus, Trash2 } from "lucide-preact";
import type { GitStatus } from "../../protocol/git.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Popover } from "../components/popover.tsx";
import { api, failedWith, messageOf } from "../lib/api.ts";
import type { RepoStore } from "./repo-store.ts";

export function Branches({ repo, status }: { repo: RepoStore; status: GitStatus }) {
  const current = status.branch ?? "No branch";
  const create = () =>
    ask({
      title: "New branch",
      text: `It starts from ${current}, and your uncommitted changes come along.`,
      field: { label: "Name" },
      action: "Create",
      run: (name) => repo.post("branches", { name }),
    });
  const remove = (name: string, risk?: string) =>
    ask({
      title: `Delete ${name}?`,
      text: risk ?? "It is deleted here, and not on GitHub.",
      action: risk ? "Delete it anyway" : "Delete",
      danger: true,
      run: () =>
        api("DELETE /v1/projects/{id}/git/branches/{branch}", {
          id: repo.projectId,
          branch: name,
          query: { force: String(Boolean(risk)) },
        }).catch((error) => {
          if (!failedWith(error, "unmerged_branch")) throw error;
          remove(name, `${messageOf(error)}.`);
        }),
    });
  return (
    <Popover icon={GitBranch} class="branch" label={`Branch: ${current}`} text={current}>
      {(close: () => void) => {
        const closing = (action: () => unknown) => () => {
          close();
          action();
        };
        return (
          <>
            <div>
              {status.branches.map(({ name, local }) => (
                <div key={name} class="row">
                  <button
                    type="button"
                    class="choice"
                    aria-pressed={name === current}
                    onClick={closing(() => repo.take("switch", { name }))}
                  >
                    <Check class="tick" />
                    <span class="name">{name}</span>
                    {!local && <small>On GitHub</small>}
                  </button>
                  {local && name !== current && (
                    <Button
                      variant="quiet"
                      icon={Trash2}
                      label={`Delete ${name}`}
                      onClick={closing(() => remove(name))}
                    />
                  )}
                </div>
              ))}
            </div>
            <Button variant="quiet" icon={Plus} onClick={closing(create)}>
              New branch
            </Button>
          </>
        );
      }}
    </Popover>
  );
}
