import { Check, GitMerge, Sparkles } from "lucide-preact";
import type { Conflict } from "../../protocol/git.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Section } from "../components/section.tsx";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { repoOf } from "./repo-store.ts";

export function Conflicts({ project, conflicts }: PaneProps & { conflicts: Conflict[] }) {
  const repo = repoOf(project);
  const open = conflicts.filter(({ resolved }) => !resolved);

  function askAgent() {
    project.showChat();
    project.ask(
      "A pull from GitHub left merge conflicts in these files. Resolve each so that both sides' changes work, and `git add` it. " +
        `Do not commit.\n\n${open.map(({ path }) => `- ${JSON.stringify(path)}`).join("\n")}`,
    );
  }
  const abort = () =>
    ask({
      title: "Abort the merge?",
      text: "The files go back to how they were before the pull. Edits that you made to them since stay in History.",
      action: "Abort",
      danger: true,
      run: () => repo.post("abort"),
    });

  const text =
    open.length > 0
      ? "You and GitHub changed the same things. Choose what stays, then commit."
      : "All resolved. Commit to finish the merge.";
  return (
    <Section title="Conflicts" text={text}>
      <ul class="rows">
        {conflicts.map(({ path, kind, resolved }) => (
          <li key={path}>
            {resolved ? <Check class="passed" /> : <GitMerge class="interrupted" />}
            <span class="name">
              {kind === "lines" ? <Link to={projectPath(project.id, "code", path)}>{path}</Link> : path}{" "}
              <small>{resolved ? "resolved" : kind === "whole" && "binary, or deleted on one side"}</small>
            </span>
            {!resolved && (
              <div class="row end">
                <Button
                  variant="quiet"
                  label={`Keep my whole file ${path}`}
                  onClick={() => repo.take("resolve", { path, keep: "mine" })}
                >
                  Keep my whole file
                </Button>
                <Button
                  variant="quiet"
                  label={`Keep GitHub's whole file ${path}`}
                  onClick={() => repo.take("resolve", { path, keep: "theirs" })}
                >
                  Keep GitHub's whole file
                </Button>
              </div>
            )}
          </li>
        ))}
      </ul>
      <div class="row wraps">
        {open.length > 0 && (
          <Button icon={Sparkles} busy={project.chat.asking.busy.value} onClick={askAgent}>
            Ask the agent to resolve
          </Button>
        )}
        <Button onClick={abort}>Abort the merge</Button>
      </div>
    </Section>
  );
}
