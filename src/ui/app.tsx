import { session, startSession } from "./account/session.ts";
import { SignIn } from "./account/sign-in.tsx";
import { Button } from "./components/button.tsx";
import { Loading, Placeholder } from "./components/placeholder.tsx";
import { Home } from "./home/home.tsx";
import { route } from "./lib/router.ts";
import { KeyDialog } from "./models/key-dialog.tsx";
import { ProjectPage } from "./project/project-page.tsx";

export function App() {
  const current = session.value;
  if (current.status === "checking") return <Loading label="Opening the builder" />;
  if (current.status === "signed-out") return <SignIn problem={current.problem} />;
  if (current.status === "unreachable") {
    return (
      <Placeholder title="The builder is not answering" text={current.problem}>
        <Button onClick={startSession}>Try again</Button>
      </Placeholder>
    );
  }
  const { projectId } = route.value;
  return (
    <>
      {projectId ? <ProjectPage key={projectId} id={projectId} /> : <Home />}
      <KeyDialog />
    </>
  );
}
