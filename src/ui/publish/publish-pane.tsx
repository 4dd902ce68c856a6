import { ExternalLink, Pencil, PowerOff, Smartphone, UserRoundKey } from "lucide-preact";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { LiveJobsNotice } from "../jobs/pause-notice.tsx";
import { api } from "../lib/api.ts";
import { projectPath } from "../lib/router.ts";
import { useTask } from "../lib/task.ts";
import { LiveActivity } from "../logs/live-activity.tsx";
import { LiveMailNotice } from "../mail/hold-notice.tsx";
import { StillCharged } from "../payments/still-charged.tsx";
import type { PaneProps } from "../project/project-store.ts";
import { SetupList, useSetup } from "../setup/setup-list.tsx";
import { AllowedHosts } from "./allowed-hosts.tsx";
import { Backups } from "./backups.tsx";
import { DeployTargetSettings } from "./deploy-target.tsx";
import { Domains } from "./domains.tsx";
import { LakebedClaim } from "./lakebed.tsx";
import { LiveAddress, liveAppOf } from "./live-address.tsx";
import { Releases } from "./releases.tsx";
import { Secrets } from "./secrets.tsx";
import { withTakeOver } from "./take-over.ts";

function HostingActions({ project }: PaneProps) {
  const task = useTask();
  const openAsOwner = () =>
    task.run(async () =>
      window.open((await api("POST /v1/projects/{id}/live/owner-link", { id: project.id })).url, "_blank", "noopener"),
    );
  const rename = () =>
    ask({
      title: "Change the address",
      text: "Earlier addresses go on leading here.",
      field: { label: "Name in the address", initial: project.state.value?.live?.url.split("/").at(-2) },
      action: "Change",
      run: (slug) =>
        withTakeOver((confirm) => api("PUT /v1/projects/{id}/live/slug", { id: project.id, body: { slug, confirm } })),
    });
  const takeDown = () =>
    ask({
      title: "Take the app down?",
      text: (
        <>
          Its address stops answering. Its data and releases stay, and a deploy or a rollback brings it back.
          <StillCharged id={project.id} />
        </>
      ),
      action: "Take down",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/live", { id: project.id }),
    });
  return (
    <>
      <div class="row wraps">
        {project.role.value === "owner" && (
          <Button
            icon={UserRoundKey}
            title="Sign in to the live app as Preview's Owner"
            busy={task.busy.value}
            onClick={openAsOwner}
          >
            Open as owner
          </Button>
        )}
        {project.role.value === "owner" && (
          <Link class="button plain" to={projectPath(project.id, "users", "live")}>
            <Smartphone /> Sign in from any device
          </Link>
        )}
        <Button icon={Pencil} onClick={rename}>
          Change address
        </Button>
        <Button icon={PowerOff} onClick={takeDown}>
          Take down
        </Button>
      </div>
      <Problem text={task.error.value} />
    </>
  );
}

function LiveApp({ project }: PaneProps) {
  const app = liveAppOf(project);
  const deploy = (label: string) => <Button onClick={() => project.deployment.start()}>{label}</Button>;
  if (!app) {
    const text = "A deploy builds, checks and tests the app, publishes it, and gives you its address once it answers.";
    return <Section title="Not online yet" text={text} actions={deploy("Deploy now")} />;
  }
  const visit = (
    <a class="button plain" href={app.url} target="_blank" rel="noopener noreferrer">
      <ExternalLink /> Visit
    </a>
  );
  return (
    <Section title="Live app" actions={visit}>
      {app.isBehind && (
        <Notice tone="warning" action={deploy("Deploy the changes")}>
          Preview has changes that visitors do not see yet.
        </Notice>
      )}
      {project.state.value?.live && <LiveJobsNotice project={project} />}
      {project.state.value?.live && <LiveMailNotice project={project} />}
      <LiveAddress project={project} url={app.url} />
      {project.state.value?.target === "lakebed" ? (
        <LakebedClaim project={project} />
      ) : (
        <HostingActions project={project} />
      )}
    </Section>
  );
}

export function PublishPane({ project }: PaneProps) {
  const setup = useSetup(project);
  return (
    <div class="settings">
      <LiveApp project={project} />
      <SetupList project={project} setup={setup} />
      {project.state.value?.live && <LiveActivity project={project} />}
      {project.state.value?.live && <Domains project={project} />}
      {(setup.value.value || setup.error.value) && (
        <DeployTargetSettings project={project} dialect={setup.value.value?.dialect} />
      )}
      <Releases project={project} />
      <Backups project={project} />
      <Secrets project={project} />
      <AllowedHosts project={project} />
    </div>
  );
}
