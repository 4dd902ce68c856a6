import { X } from "lucide-preact";
import { Fragment } from "preact";
import { arrivalProblem, myId, session, startSession } from "./account/session.ts";
import { SignIn } from "./account/sign-in.tsx";
import { Questions } from "./components/ask.tsx";
import { Button } from "./components/button.tsx";
import { Problem } from "./components/notice.tsx";
import { Loading, Placeholder } from "./components/placeholder.tsx";
import { Home } from "./home/home.tsx";
import { lazy } from "./lib/lazy.tsx";
import { route } from "./lib/router.ts";
import { KeyDialog } from "./models/key-dialog.tsx";
import { ModelDialog } from "./models/model-dialog.tsx";

const ProjectPage = lazy(async () => (await import("./project/project-page.tsx")).ProjectPage);
const AccountPage = lazy(async () => (await import("./account/account-page.tsx")).AccountPage);

function dismiss() {
  arrivalProblem.value = undefined;
}

export function App() {
  const { status } = session.value;
  if (status === "checking") return <Loading label="Opening the builder" />;
  if (status === "signed-out") return <SignIn />;
  if (status === "unreachable") {
    return (
      <Placeholder title="The builder is not answering" text={arrivalProblem.value}>
        <Button onClick={startSession}>Try again</Button>
      </Placeholder>
    );
  }
  const { projectId, isAccount } = route.value;
  return (
    <Fragment key={myId()}>
      {projectId ? <ProjectPage key={projectId} id={projectId} /> : isAccount ? <AccountPage /> : <Home />}
      <div class="toast">
        <Problem
          text={arrivalProblem.value}
          action={<Button variant="quiet" icon={X} label="Dismiss" onClick={dismiss} />}
        />
      </div>
      <Questions />
      <ModelDialog />
      <KeyDialog />
    </Fragment>
  );
}
