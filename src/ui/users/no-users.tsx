import type { AppKind } from "../../protocol/data.ts";
import type { AccountsSetup } from "../../protocol/users.ts";
import { Link } from "../components/link.tsx";
import { Notice } from "../components/notice.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import type { UsersStore } from "./use-users.ts";

const nextStepIn = (app: AppKind) =>
  `Ask the agent to “let people sign up with an email address”${app === "live" ? ", then deploy" : ""}.`;

const ToPublish = ({ project }: PaneProps) => (
  <Link class="button plain" to={projectPath(project.id, "publish")}>
    Go to Publish
  </Link>
);

const OnLakebed = ({ project }: PaneProps) => (
  <Placeholder
    title="Lakebed signs people in itself"
    text="An app on Lakebed has Google sign-in, and no list of users or roles. For those, choose built-in hosting in Publish."
  >
    <ToPublish project={project} />
  </Placeholder>
);

export const NotOnline = ({ project }: PaneProps) =>
  project.state.value?.target === "lakebed" ? (
    <OnLakebed project={project} />
  ) : (
    <Placeholder
      title="Not online yet"
      text="Once you deploy, the people who sign up show here, and you can invite others."
    >
      <ToPublish project={project} />
    </Placeholder>
  );

/** The list may hold the owner, test users, or those of an earlier release. */
export const NoSignUp = ({ users }: { users: UsersStore }) => (
  <Notice tone="info">{`Nobody can sign up to this app by email. ${nextStepIn(users.app)}`}</Notice>
);

/** Why the list is empty, and what would fill it. */
export function NoUsers({ users: { project, app }, setup }: { users: UsersStore; setup: AccountsSetup | null }) {
  const next = nextStepIn(app);
  if (!setup?.keepsUsers && project.state.value?.target === "lakebed") return <OnLakebed project={project} />;
  if (!setup)
    return <Placeholder title="No app yet" text="Once Preview has an app, those who sign in to it show here." />;
  if (!setup.keepsUsers)
    return (
      <Placeholder
        title="This app keeps no list of users"
        text={`It is written for Lakebed, with lakebed/* imports, and accounts need capsule/* ones. ${next}`}
      />
    );
  if (!setup.hasPasswords && !setup.hasGoogle)
    return <Placeholder title="This app has no sign-up by email" text={next} />;
  const text = !setup.hasPasswords
    ? `People who sign in with Google show here. Do you want passwords too? ${next}`
    : app === "live"
      ? "People who sign up show here. You can also invite someone, with a role."
      : "Sign up in Preview, and the account shows here. Preview's users are apart from the live app's.";
  return <Placeholder title="No users yet" text={text} />;
}
