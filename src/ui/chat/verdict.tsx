import { useSignal } from "@preact/signals";
import { Check, Equal, Redo2, RotateCw, ShieldAlert, ShieldCheck, TriangleAlert, Undo2, X } from "lucide-preact";
import type { Input } from "../../http/calls.ts";
import { counted } from "../../lib/words.ts";
import { CAVEAT_LABELS } from "../../protocol/caveats.ts";
import type { CheckResult, Run } from "../../protocol/chat.ts";
import { Button } from "../components/button.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { ChangeSummary, Patch } from "../components/file-diffs.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";
import { RestoreDialog } from "../history/restore-dialog.tsx";
import { UndoDialog } from "../history/undo-dialog.tsx";
import { useResource } from "../lib/resource.ts";
import type { PaneProps } from "../project/project-store.ts";
import { PackageRows } from "./package-rows.tsx";
import { Screenshots } from "./screenshots.tsx";

const FILES_AT_FIRST = 6;
const LOCK_FILE = /(?:^|\/)package-lock\.json$/;

const HEADINGS = {
  verified: { icon: ShieldCheck, title: "Verified" },
  idle: { icon: Equal, title: "Nothing changed" },
  doubtful: { icon: ShieldAlert, title: "Not verified" },
  unfinished: { icon: ShieldAlert, title: "Not finished" },
};

const costOf = (dollars: number) => (dollars < 0.01 ? "under $0.01" : `$${dollars.toFixed(2)}`);

interface TurnProps extends PaneProps {
  run: Run;
  latest: boolean;
}

function CheckRow({ name, ok, caveat, output }: CheckResult) {
  const summary = (
    <>
      {caveat ? <TriangleAlert class="interrupted" /> : ok ? <Check class="passed" /> : <X class="failed" />}
      <span class="subject">{name}</span>
      <span class={ok ? "state" : "state failed"}>{caveat ? CAVEAT_LABELS[caveat] : ok ? "Passed" : "Failed"}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Output text={output || "No output."} />
    </Disclosure>
  );
}

function RunPatch({ diff, path }: { diff: Input<"GET /v1/projects/{id}/versions/{version}/diff">; path: string }) {
  return (
    <Loaded resource={useResource("GET /v1/projects/{id}/versions/{version}/diff", diff)} label="Comparing">
      {({ files }) => <Patch patch={files.find((file) => file.path === path)?.patch ?? null} />}
    </Loaded>
  );
}

function Changes({ project, run, latest }: TurnProps) {
  const showsAll = useSignal(false);
  const asked = useSignal<"Undo" | "Retry">();
  const { versions, packages } = run;
  if (!versions) return null;
  // The packages' rows say what a lock file's hundreds of lines do.
  const changes = packages ? run.changes.filter(({ path }) => !LOCK_FILE.test(path)) : run.changes;
  const totals = [
    ...(changes.length > 0 ? [counted(changes.length, "file")] : []),
    ...(packages ? [counted(packages.length, "package")] : []),
  ];
  const diff = { id: project.id, version: versions.after, query: { from: versions.before, run: run.id } };
  const askFor = (action: typeof asked.value) => () => {
    asked.value = action;
  };
  function showAll() {
    showsAll.value = true;
  }
  const isRetry = asked.value === "Retry";
  return (
    <div class="changes">
      <PackageRows packages={packages} />
      {changes.slice(0, showsAll.value ? undefined : FILES_AT_FIRST).map((change) => (
        <Disclosure key={change.path} summary={<ChangeSummary {...change} />}>
          <RunPatch diff={diff} path={change.path} />
        </Disclosure>
      ))}
      <footer class="row">
        {changes.length > FILES_AT_FIRST && !showsAll.value ? (
          <Button variant="quiet" onClick={showAll}>{`Show all ${changes.length} files`}</Button>
        ) : (
          <small>{totals.join(" and ")} changed</small>
        )}
        <div class="row end">
          {latest && run.status === "done" && (
            <Button variant="quiet" icon={RotateCw} title="Undo, then send the message again" onClick={askFor("Retry")}>
              Retry
            </Button>
          )}
          <Button variant="quiet" icon={Undo2} onClick={askFor("Undo")}>
            Undo
          </Button>
        </div>
      </footer>
      {asked.value && (
        <UndoDialog
          project={project}
          title={isRetry ? "Undo this turn, and try again?" : "Undo this turn?"}
          action={isRetry ? "Undo and retry" : "Undo the changes"}
          versionId={versions.before}
          runId={run.id}
          onRestored={async () => isRetry && project.ask(run.text, run.attachments, { replaces: run.id })}
          onClose={askFor(undefined)}
        />
      )}
    </div>
  );
}

/** The checks of an undone turn say nothing of the files as they are. */
function Undone({ project, versionId }: PaneProps & { versionId: string }) {
  const isAsked = useSignal(false);
  const setAsked = (value: boolean) => () => {
    isAsked.value = value;
  };
  return (
    <div class="chat-notice">
      <Undo2 /> Undone
      <Button variant="quiet" icon={Redo2} onClick={setAsked(true)}>
        Bring back
      </Button>
      {isAsked.value && (
        <RestoreDialog
          project={project}
          title="Bring this turn back?"
          versionId={versionId}
          onClose={setAsked(false)}
        />
      )}
    </div>
  );
}

function Evidence({ project, run: { evidence, versions } }: TurnProps) {
  if (!evidence) return null;
  const { browser, screenshots, hasTests } = evidence;
  return (
    <>
      <p>
        {browser ? `Checked in ${browser}.` : "No real browser checked this app, only a simulated page."}
        {!hasTests && " No test covers the app."}
      </p>
      {versions && <Screenshots projectId={project.id} screenshots={screenshots} />}
    </>
  );
}

/** The card that ends a turn: what the builder's own checks found, whatever the model says, and what changed. */
export function Verdict(props: TurnProps) {
  const { project, run } = props;
  const { status, verified, checks, error, warnings, usage, versions } = run;
  if (versions && project.undone.value.value?.runIds.includes(run.id))
    return <Undone project={project} versionId={versions.after} />;
  // Files that pass as they did before say nothing of what was asked for.
  const isIdle = status === "done" && !versions;
  const tone = verified ? (isIdle ? "idle" : "verified") : "doubtful";
  const { icon: Icon, title } = HEADINGS[status === "done" ? tone : "unfinished"];
  return (
    <section class={`verdict ${tone}`} aria-label="Checks">
      <header>
        <Icon />
        <strong>{title}</strong>
        <small>{[counted(usage.steps, "step"), ...(usage.cost > 0 ? [costOf(usage.cost)] : [])].join(" · ")}</small>
      </header>
      {error && status === "done" && <p>{error}</p>}
      {isIdle && <p>This run changed no file.{verified && " The app is as it was, and passes its checks."}</p>}
      <Evidence {...props} />
      {checks.map((check) => (
        <CheckRow key={check.name} {...check} />
      ))}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Changes {...props} />
    </section>
  );
}
