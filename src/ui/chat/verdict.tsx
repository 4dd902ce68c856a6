import { Check, Files, ShieldAlert, ShieldCheck, X } from "lucide-preact";
import type { CheckResult, Run } from "../../protocol/chat.ts";
import type { FileChange } from "../../protocol/versions.ts";
import { counted } from "../../protocol/words.ts";
import { Disclosure } from "../components/disclosure.tsx";
import { Notice } from "../components/notice.tsx";
import { Output } from "../components/output.tsx";

const costOf = (dollars: number) => (dollars < 0.01 ? "under $0.01" : `$${dollars.toFixed(2)}`);

function CheckRow({ name, ok, output }: CheckResult) {
  const summary = (
    <>
      {ok ? <Check class="passed" /> : <X class="failed" />}
      <span class="subject">{name}</span>
      <span class={ok ? "state" : "state failed"}>{ok ? "Passed" : "Failed"}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Output text={output || "No output."} />
    </Disclosure>
  );
}

function Changes({ changes }: { changes: FileChange[] }) {
  const total = (kind: "added" | "removed") => changes.reduce((sum, change) => sum + change[kind], 0);
  const summary = (
    <>
      <Files />
      <span class="subject">{counted(changes.length, "file")} changed</span>
      <span class="state">{`+${total("added")} −${total("removed")}`}</span>
    </>
  );
  const lines = changes.map(({ path, change, added, removed }) => `${change.padEnd(7)} ${path} +${added} −${removed}`);
  return (
    <Disclosure summary={summary}>
      <Output text={lines.join("\n")} />
    </Disclosure>
  );
}

/** The card that ends a finished turn: what the builder's own checks found, whatever the model says. */
export function Verdict({ run: { verified, checks, error, warnings, changes, usage } }: { run: Run }) {
  return (
    <section class={verified ? "verdict verified" : "verdict"} aria-label="Checks">
      <header>
        {verified ? <ShieldCheck /> : <ShieldAlert />}
        <strong>{verified ? "Verified" : "Not verified"}</strong>
        <small>{[counted(usage.steps, "step"), ...(usage.cost > 0 ? [costOf(usage.cost)] : [])].join(" · ")}</small>
      </header>
      {error && <p>{error}</p>}
      {checks.map((check) => (
        <CheckRow key={check.name} {...check} />
      ))}
      {changes.length > 0 && <Changes changes={changes} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </section>
  );
}
