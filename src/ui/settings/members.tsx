import { useSignal } from "@preact/signals";
import { Link2, UserRound, UserRoundPlus } from "lucide-preact";
import { isLoopback } from "../../lib/sites.ts";
import type { Invite, Member } from "../../protocol/accounts.ts";
import { myId } from "../account/session.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Copyable } from "../components/copyable.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import type { PaneProps } from "../project/project-store.ts";

function Invites({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/invites", { id: project.id }, project.revisions.members.value);
  const canOthersSignIn = useResource("GET /v1/sign-in", {}).value.value?.github ?? true;
  const fresh = useSignal<Invite & { url: string }>();
  const task = useTask();
  const invites = list.value.value?.invites ?? [];
  const invite = () =>
    task.run(async () => {
      fresh.value = await api("POST /v1/projects/{id}/invites", { id: project.id });
      await list.load();
    });
  if (!canOthersSignIn) {
    return (
      <Notice tone="info">
        Nobody else can sign in to this builder yet. Its owner can set up sign-in with GitHub, as docs/github.md shows.
      </Notice>
    );
  }
  return (
    <>
      <ul class="rows">
        {invites.map(({ id, expiresAt }) => (
          <li key={id}>
            <Link2 />
            <span class="name">
              Invitation <small>until {formatTime(expiresAt)}</small>
            </span>
            <Button
              variant="quiet"
              onClick={() =>
                task.run(() => api("DELETE /v1/projects/{id}/invites/{invite}", { id: project.id, invite: id }))
              }
            >
              Withdraw
            </Button>
          </li>
        ))}
      </ul>
      {fresh.value && invites.some(({ id }) => id === fresh.value?.id) && (
        <>
          <Copyable text={fresh.value.url} label="Copy the invitation" />
          <small>
            This link admits one person, and is not shown again.
            {isLoopback(fresh.value.url) && " It works only on this computer."}
          </small>
        </>
      )}
      <div class="row">
        <Button variant="primary" icon={UserRoundPlus} busy={task.busy.value} onClick={invite}>
          Invite someone
        </Button>
      </div>
      <Problem text={task.error.value ?? list.error.value} />
    </>
  );
}

export function Members({ project }: PaneProps) {
  const list = useResource("GET /v1/projects/{id}/members", { id: project.id }, project.revisions.members.value);
  const isOwner = project.role.value === "owner";
  const remove = ({ id, name }: Member) =>
    ask({
      title: `Remove ${name}?`,
      text: "Their runs stop, and the project closes for them at once.",
      action: "Remove",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/members/{member}", { id: project.id, member: id }),
    });
  return (
    <Section
      title="Members"
      text="Members share the chats, files and Preview, and can publish. Each uses their own model key and GitHub account."
    >
      <Loaded resource={list} label="Loading the members">
        {({ members }) => (
          <ul class="rows">
            {members.map((member) => (
              <li key={member.id}>
                <UserRound />
                <span class="name">
                  {member.name} {member.id === myId() && <small>you</small>}
                </span>
                {member.role === "owner" && <span class="badge">Project owner</span>}
                {isOwner && member.role !== "owner" && (
                  <Button variant="quiet" label={`Remove ${member.name}`} onClick={() => remove(member)}>
                    Remove
                  </Button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {isOwner && <Invites project={project} />}
    </Section>
  );
}
