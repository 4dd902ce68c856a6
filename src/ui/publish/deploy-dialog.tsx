import { Check, Circle, ExternalLink, TriangleAlert, X } from "lucide-preact";
import type { DeployStep, StepState } from "../../protocol/api.ts";
import { CAVEAT_LABELS, type CaveatKind } from "../../protocol/caveats.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import type { PaneProps } from "../project/project-store.ts";
import { MissingNotice } from "../setup/missing-notice.tsx";
import type { Deployment } from "./deployment.ts";
import { LakebedClaim } from "./lakebed.tsx";
import { LiveAddress } from "./live-address.tsx";
import { MigrationSamples } from "./migration-samples.tsx";

const STEPS: [DeployStep, string][] = [
  ["build", "Build the app"],
  ["lint", "Check types and rules"],
  ["tests", "Run the tests"],
  ["browse", "Open the first page"],
  ["publish", "Publish"],
  ["probe", "Check that it answers"],
];

const MARKS = { waiting: <Circle />, running: <Spinner />, passed: <Check />, failed: <X /> };

const isCaveat = (state: StepState | "waiting"): state is CaveatKind => state in CAVEAT_LABELS;

const Steps = ({ deployment }: { deployment: Deployment }) => (
  <ol class="steps" aria-label="Steps" aria-live="polite">
    {STEPS.map(([step, label]) => {
      const state = deployment.steps.value[step] ?? "waiting";
      return isCaveat(state) ? (
        <li key={step} class="interrupted">
          <TriangleAlert /> {label}: {CAVEAT_LABELS[state].toLowerCase()}
        </li>
      ) : (
        <li key={step} class={state}>
          {MARKS[state]} {label}
          <span class="unseen">: {state}</span>
        </li>
      );
    })}
  </ol>
);

export function DeployDialog({ project }: PaneProps) {
  const { deployment } = project;
  const { task, asked, hide } = deployment;
  if (!deployment.isShown.value) return null;

  function fix(output: string) {
    hide();
    project.askToFix("The deploy was refused.", output);
  }

  const {
    ok,
    siteUrl: url,
    target,
    forceable,
    warnings = [],
    missing = [],
    probed,
    notes = [],
    confirmations = [],
    migrations = [],
    text = "",
  } = deployment.report.value ?? {};
  const waiting = ok === false && confirmations.length > 0;
  const failure = deployment.isUnanswered.value ? "The deploy's outcome is unknown" : "The deploy did not go through";
  const outcome = ok ? "Your app is live" : waiting ? "Confirm this deploy" : failure;
  const again = (changes = {}) => deployment.start({ ...asked.value, ...changes });
  const confirm = (ids: string[]) => again({ confirm: [...asked.value.confirm, ...ids] });
  return (
    <Dialog title={task.busy.value ? "Deploying" : outcome} wide onClose={hide}>
      {!waiting && <Steps deployment={deployment} />}
      <Problem text={task.error.value} action={<Button onClick={() => again()}>Try again</Button>} />
      {ok && url && (
        <>
          <LiveAddress project={project} url={url} />
          {asked.value.force && <Notice tone="warning">It was deployed without passing its checks.</Notice>}
          {target === "lakebed" && <LakebedClaim project={project} />}
          <MissingNotice project={project} missing={missing} />
          {warnings.map((warning) => (
            <Notice key={warning} tone="warning">
              {warning}
            </Notice>
          ))}
          {[...notes, ...(probed ? [probed] : [])].map((note) => (
            <Notice key={note} tone="info">
              {note}
            </Notice>
          ))}
          <MigrationSamples migrations={migrations} isDone />
          {confirmations.map(({ id, message }) => (
            <Notice key={id} tone="warning" action={<Button onClick={() => confirm([id])}>Confirm</Button>}>
              {message}
            </Notice>
          ))}
          <footer>
            <a class="button primary" href={url} target="_blank" rel="noopener noreferrer">
              <ExternalLink /> Open the app
            </a>
          </footer>
        </>
      )}
      {waiting && (
        <>
          {confirmations.map(({ id, message }) => (
            <Notice key={id} tone="warning">
              {message}
            </Notice>
          ))}
          <MigrationSamples migrations={migrations} isDone={false} />
          <footer>
            <Button onClick={hide}>Cancel</Button>
            <Button variant="primary" onClick={() => confirm(confirmations.map(({ id }) => id))}>
              Confirm and deploy
            </Button>
          </footer>
        </>
      )}
      {ok === false && !waiting && (
        <>
          <Output text={text} />
          <footer>
            <Button onClick={() => again(forceable ? { force: true } : {})}>
              {forceable ? "Deploy anyway" : "Try again"}
            </Button>
            <Button variant="primary" onClick={() => fix(text)}>
              Fix
            </Button>
          </footer>
        </>
      )}
    </Dialog>
  );
}
