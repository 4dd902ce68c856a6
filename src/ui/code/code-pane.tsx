import { CircleAlert, FilePlus, Upload } from "lucide-preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { counted } from "../../lib/words.ts";
import { formatDiagnostic } from "../../protocol/diagnostics.ts";
import { Button } from "../components/button.tsx";
import { Disclosure } from "../components/disclosure.tsx";
import { FileButton } from "../components/file-button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { codeOf } from "./code-store.ts";
import { createFile, uploadFiles } from "./file-actions.ts";
import { FileTree } from "./file-tree.tsx";
import { FileView } from "./file-view.tsx";
import { UploadOutcome } from "./upload-outcome.tsx";

const LINT_AFTER_MS = 300;
const MAX_LISTED = 100;

function Diagnostics({ project }: PaneProps) {
  const code = codeOf(project);
  const found = code.diagnostics.value;
  const [first] = found;
  if (!first) return null;
  const summary = (
    <>
      <CircleAlert />
      <strong>{counted(found.length, "problem")}</strong>
      <span class="subject">{formatDiagnostic(first)}</span>
    </>
  );
  return (
    <div class="problem-bar">
      <Disclosure summary={summary}>
        <div class="problem-list">
          {found.slice(0, MAX_LISTED).map((diagnostic, index) => (
            <button
              key={index}
              type="button"
              class="choice"
              onClick={() => {
                code.focus(diagnostic.path, diagnostic);
                code.show(diagnostic.path);
              }}
            >
              <code class="name">{formatDiagnostic(diagnostic)}</code>
            </button>
          ))}
        </div>
      </Disclosure>
      <Button onClick={() => project.askToFix("`lint` finds problems.", found.map(formatDiagnostic).join("\n"))}>
        Fix
      </Button>
    </div>
  );
}

export function CodePane({ project }: PaneProps) {
  const code = codeOf(project);
  const revision = project.revisions.files.value;
  const isAgentAtWork = project.chat.activeRun.value !== undefined;
  useLayoutEffect(() => void code.list.load(), [revision]);
  useEffect(() => {
    const timer = isAgentAtWork ? undefined : setTimeout(code.lint, LINT_AFTER_MS);
    return () => clearTimeout(timer);
  }, [revision, isAgentAtWork]);

  const named = code.asListed(route.value.subject);
  useLayoutEffect(() => {
    if (!named && code.lastOpened) code.show(code.lastOpened, { replace: true });
  }, []);
  useLayoutEffect(() => {
    if (named && route.value.tab === "code") code.lastOpened = named;
  }, [named]);

  // Until then, a file could pass for saved while its draft is still to come.
  if (!code.hasDraftsBack.value) return <Loading label="Loading the files" />;
  return (
    <Loaded resource={code.list} label="Loading the files">
      {({ files, emptyFolders }) => {
        const paths = [...new Set([...files.map(({ path }) => path), ...code.unsaved.value])];
        const likely = [code.lastOpened, "client/index.tsx", "README.md", paths[0]];
        const shown = named || likely.find((path) => path && paths.includes(path));
        const entries = [...paths, ...emptyFolders.map((path) => `${path}/`)];
        const folder = shown?.replace(/[^/]*$/, "") ?? "";
        return (
          <>
            <UploadOutcome code={code} />
            <div class="split" data-front={named ? "main" : "side"}>
              <nav class="split-side" aria-label="Files">
                <header class="row">
                  <h2>Files</h2>
                  <Button variant="quiet" icon={FilePlus} label="New file" onClick={() => createFile(code, folder)} />
                  <FileButton
                    variant="quiet"
                    icon={Upload}
                    label="Upload files"
                    multiple
                    onPick={(picked) => uploadFiles(code, picked, folder)}
                  />
                </header>
                <FileTree projectId={project.id} code={code} folder="" paths={entries} shown={shown} />
              </nav>
              <div class="split-main">
                {shown ? (
                  <FileView key={shown} project={project} path={shown} />
                ) : (
                  <Placeholder title="No files yet" text="Ask the agent for an app, or make a file.">
                    <Button onClick={() => createFile(code, "")}>Make a file</Button>
                  </Placeholder>
                )}
                <Diagnostics project={project} />
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
