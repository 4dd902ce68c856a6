import { useSignal } from "@preact/signals";
import { ArrowDown, ArrowUp, RotateCw } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { counted, slugOf } from "../../lib/words.ts";
import type { GitStatus } from "../../protocol/git.ts";
import { ConnectGitHub, useGitHubConnection } from "../account/github-connection.tsx";
import { Button } from "../components/button.tsx";
import { Checkbox } from "../components/checkbox.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { Field } from "../components/field.tsx";
import { FileDiffs } from "../components/file-diffs.tsx";
import { Form } from "../components/form.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";
import { Branches } from "./branches.tsx";
import { Commits } from "./commits.tsx";
import { Conflicts } from "./conflicts.tsx";
import { type RepoStore, repoOf } from "./repo-store.ts";

/** How the last step went, and the next one when it failed. */
function Outcome({ repo }: { repo: RepoStore }) {
  const connection = useGitHubConnection().value.value;
  const failure = repo.failure.value;
  const pull = failure?.code === "push_rejected" && <Button onClick={() => repo.take("pull")}>Pull now</Button>;
  function clear() {
    repo.failure.value = undefined;
  }
  return (
    <>
      <div role="status">{repo.done.value && <Notice tone="info">{repo.done.value}</Notice>}</div>
      <Problem text={repo.causes.value.other} action={pull} />
      {failure?.code === "github_required" && connection && (
        <ConnectGitHub connection={connection} onConnected={clear} />
      )}
    </>
  );
}

function SaveForm({ project }: PaneProps) {
  const repo = repoOf(project);
  const connection = useGitHubConnection();
  const name = useSignal(slugOf(project.state.value?.name ?? ""));
  const isPrivate = useSignal(true);
  return (
    <Loaded resource={connection} label="Loading">
      {(value) =>
        value.login === null ? (
          <ConnectGitHub connection={value} onConnected={connection.load} />
        ) : (
          <Form class="stack" onSubmit={() => repo.take("save", { name: name.value, private: isPrivate.value })}>
            <div class="inline-form">
              <Field
                label={`New repository of ${value.login}`}
                required
                value={name}
                problem={repo.causes.value.name}
              />
              <Button type="submit" variant="primary" busy={repo.busy.value === "save"}>
                Save to GitHub
              </Button>
            </div>
            <Checkbox label="Private" value={isPrivate} />
          </Form>
        )
      }
    </Loaded>
  );
}

function Remote({ project, status }: PaneProps & { status: GitStatus }) {
  const repo = repoOf(project);
  const { remote, ahead, behind } = status;
  const step = (name: "push" | "fetch" | "pull") => ({
    busy: repo.busy.value === name,
    onClick: () => repo.take(name),
  });
  const distance = [
    ahead > 0 && `${counted(ahead, "commit")} to push`,
    behind > 0 && `${counted(behind, "commit")} to pull`,
  ];
  const visit = remote?.repo && (
    <a href={remote.url.replace(/\.git$/, "")} target="_blank" rel="noopener noreferrer">
      View on GitHub
    </a>
  );
  return (
    <Section title={remote?.repo ?? "Not on GitHub"} actions={visit}>
      {!remote?.repo && <Notice tone="warning">The remote is {remote?.url}. The builder reaches only GitHub.</Notice>}
      <div class="row wraps">
        <Branches repo={repo} status={status} />
        <div class="row end">
          <Button variant="quiet" icon={RotateCw} label="Check GitHub for news" {...step("fetch")} />
          <Button icon={ArrowDown} {...step("pull")}>
            Pull
          </Button>
          <Button icon={ArrowUp} variant={ahead > 0 && !status.merging ? "primary" : "plain"} {...step("push")}>
            Push
          </Button>
        </div>
      </div>
      <small>
        {distance.filter(Boolean).join(", ") || "No commit to push, and none to pull when GitHub was last asked"}.
      </small>
      <Outcome repo={repo} />
    </Section>
  );
}

function UncommittedDiff({ projectId, revision }: { projectId: string; revision: unknown }) {
  return <FileDiffs diff={useResource("GET /v1/projects/{id}/git/diff", { id: projectId }, revision)} />;
}

function Changes({ project, status }: PaneProps & { status: GitStatus }) {
  const repo = repoOf(project);
  const message = useSignal(status.merging ? "Merge from GitHub" : "");
  async function commit() {
    if (await repo.take("commit", { message: message.value })) message.value = "";
  }
  if (status.changes.length === 0 && !status.merging)
    return <Section title="Changes" text="Everything is committed." />;
  return (
    <Section title="Changes">
      <UncommittedDiff projectId={project.id} revision={status} />
      <Form class="inline-form" onSubmit={commit}>
        <Field
          label="Commit message"
          placeholder="What changed, in a few words"
          required
          value={message}
          problem={repo.causes.value.message}
        />
        <Button type="submit" variant="primary" busy={repo.busy.value === "commit"}>
          Commit
        </Button>
      </Form>
    </Section>
  );
}

export function GitHubPane({ project }: PaneProps) {
  const repo = repoOf(project);
  const { files, git } = project.revisions;
  useLayoutEffect(() => void repo.state.load(), [files.value, git.value]);
  useLayoutEffect(() => {
    repo.done.value = undefined;
  }, []);
  return (
    <Loaded resource={repo.state} label="Reading the repository">
      {({ git: status }) => (
        <div class="settings">
          {status?.remote ? (
            <Remote project={project} status={status} />
          ) : (
            <Section
              title="Save to GitHub"
              text="Your code goes to a repository of your own, and changes made there can come back."
            >
              <SaveForm project={project} />
              <Outcome repo={repo} />
            </Section>
          )}
          {status && (status.merging || status.conflicts.length > 0) && (
            <Conflicts project={project} conflicts={status.conflicts} />
          )}
          {status && <Changes key={status.merging} project={project} status={status} />}
          {status?.head && (
            <Section title="Commits">
              <Commits key={status.head} projectId={project.id} />
            </Section>
          )}
          {status?.remote && (
            <section aria-label="Another repository">
              <Disclosure summary={<span class="subject">Save to a new repository instead</span>}>
                <div class="nested stack">
                  <SaveForm project={project} />
                </div>
              </Disclosure>
            </section>
          )}
        </div>
      )}
    </Loaded>
  );
}
