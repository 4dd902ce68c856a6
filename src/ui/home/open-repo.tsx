import { useSignal } from "@preact/signals";
import { Globe, Lock } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { ConnectGitHub, useGitHubConnection } from "../account/github-connection.tsx";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Problem } from "../components/notice.tsx";
import { ShowMore } from "../components/show-more.tsx";
import { api } from "../lib/api.ts";
import { causesIn } from "../lib/refusal.ts";
import { useResource } from "../lib/resource.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { useTask } from "../lib/task.ts";

const TYPING_PAUSE_MS = 300;

interface PageProps {
  search: string;
  page: number;
  onPick(repo: string): void;
}

/** One page of the user's repositories, and on request the next. */
function RepoRows({ search, page, onPick }: PageProps) {
  const found = useResource("GET /v1/github/repos", { query: { q: search, page } });
  return (
    <Loaded resource={found} label="Asking GitHub">
      {({ repos, next }) => (
        <>
          {repos.map(({ repo, private: isPrivate, defaultBranch }) => (
            <button key={repo} type="button" class="choice" onClick={() => onPick(repo)}>
              {isPrivate ? <Lock /> : <Globe />}
              <span class="name">{repo}</span>
              <small>{defaultBranch}</small>
            </button>
          ))}
          {page === 1 && repos.length === 0 && next === null && <p class="muted">None of your repositories matches.</p>}
          {next !== null && (
            <ShowMore label="Show more">
              <RepoRows search={search} page={next} onPick={onPick} />
            </ShowMore>
          )}
        </>
      )}
    </Loaded>
  );
}

export function OpenRepoDialog({ onClose }: { onClose(): void }) {
  const [typed, branch, search] = [useSignal(""), useSignal(""), useSignal("")];
  const connection = useGitHubConnection();
  const task = useTask();
  const causes = causesIn(task.error.value, "repo", "branch");

  useEffect(() => {
    const timer = setTimeout(() => {
      search.value = /^[\w./-]{0,200}$/.test(typed.value.trim()) ? typed.value.trim() : "";
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed.value]);

  const open = (repo: string) =>
    task.run(async () => {
      const body = { repo, branch: branch.value.trim() || undefined };
      navigate(projectPath((await api("POST /v1/projects", { body })).id, "preview"));
    });

  return (
    <Dialog title="Open from GitHub" wide onClose={onClose}>
      <Form class="inline-form wraps" onSubmit={() => open(typed.value)}>
        <Field
          label="Repository"
          placeholder="owner/name, a link, or a search"
          required
          autofocus
          value={typed}
          problem={causes.repo}
        />
        <Field label="Branch" placeholder="Its default" value={branch} problem={causes.branch} />
        <Button type="submit" variant="primary" busy={task.busy.value}>
          {task.busy.value ? "Opening…" : "Open"}
        </Button>
      </Form>
      <Problem text={causes.other} />
      <Loaded resource={connection} label="Loading">
        {(value) =>
          value.login === null ? (
            <>
              <p class="muted">
                A public repository opens as it is. Connect GitHub to list your own, private ones too.
              </p>
              <ConnectGitHub connection={value} onConnected={connection.load} />
            </>
          ) : (
            <section class="repo-list" aria-label={`${value.login}'s repositories`}>
              <RepoRows key={search.value} search={search.value} page={1} onPick={open} />
            </section>
          )
        }
      </Loaded>
    </Dialog>
  );
}
