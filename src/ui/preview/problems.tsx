import { CircleAlert, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { BuildState } from "../../protocol/api.ts";
import { NOT_A_CAPSULE } from "../../protocol/capsule.ts";
import { Button } from "../components/button.tsx";
import { CopyButton } from "../components/copy-button.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { Output } from "../components/output.tsx";
import type { ProjectStore } from "../project/project-store.ts";

interface BarProps {
  title: string;
  detail: string;
  children: ComponentChildren;
}

export const holdsNoCapsule = (build?: BuildState | null): boolean => build?.error === NOT_A_CAPSULE;

/** Of a command's output, the line that names a place in a file says the most. */
const gistOf = (text: string) => /^\S+:\d+:\d+: .*/m.exec(text)?.[0] ?? text.trim().split("\n")[0];

function Bar({ title, detail, children }: BarProps) {
  const summary = (
    <>
      <CircleAlert />
      <strong>{title}</strong>
      <span class="subject">{gistOf(detail)}</span>
    </>
  );
  return (
    <div class="problem-bar" role="alert">
      <Disclosure summary={summary}>
        <Output text={detail} />
      </Disclosure>
      <CopyButton text={detail} label="Copy the error" />
      {children}
    </div>
  );
}

/** A failed build and the app's own errors, one line each. */
export function Problems({ project }: { project: ProjectStore }) {
  const { chat, previews, building } = project;
  const build = project.state.value?.build;
  const [preview] = previews;
  const errors = [
    ...new Map(previews.flatMap(({ errors }) => errors.value).map((error) => [error.message, error])).values(),
  ];
  const errorText = errors
    .map(({ message, stack = "" }) => (stack.includes(message) ? stack : `${message}\n${stack}`).trim())
    .join("\n\n");

  const fixButton = (what: string, output: string) => (
    <Button busy={chat.asking.busy.value} onClick={() => project.askToFix(what, output)}>
      Fix
    </Button>
  );

  return (
    <>
      {building.error.value && (
        <Bar title="The build did not run" detail={building.error.value}>
          <Button onClick={project.rerun}>Try again</Button>
        </Bar>
      )}
      {build?.ok === false && (build.serving || !holdsNoCapsule(build)) && (
        <Bar
          title={build.serving ? "Build failed, showing the last good one" : "Build failed"}
          detail={build.error ?? ""}
        >
          {fixButton("The build fails.", build.error ?? "")}
        </Bar>
      )}
      {errors.length > 0 && (
        <Bar title={errors.length === 1 ? "App error" : `${errors.length} app errors`} detail={errorText}>
          {fixButton(`The app reported this in Preview, at ${JSON.stringify(preview.path.value)}.`, errorText)}
          <Button
            variant="quiet"
            icon={X}
            label="Dismiss"
            onClick={() => previews.map((shown) => shown.clearErrors())}
          />
        </Bar>
      )}
    </>
  );
}
