import { GitCommitHorizontal } from "lucide-preact";
import { Disclosure } from "../components/disclosure.tsx";
import { FileDiffs } from "../components/file-diffs.tsx";
import { Loaded } from "../components/loaded.tsx";
import { ShowMore } from "../components/show-more.tsx";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";

function CommitDiff({ projectId, commit }: { projectId: string; commit: string }) {
  return <FileDiffs diff={useResource("GET /v1/projects/{id}/git/diff", { id: projectId, query: { commit } })} />;
}

/** One page of the log, and on request the next. */
export function Commits({ projectId, skip = 0 }: { projectId: string; skip?: number }) {
  const page = useResource("GET /v1/projects/{id}/git/log", { id: projectId, query: { skip } });
  return (
    <Loaded resource={page} label="Loading the commits">
      {({ commits, next }) => (
        <div>
          {commits.map(({ hash, message, author, date }) => {
            const summary = (
              <>
                <GitCommitHorizontal />
                <span class="subject">{message.split("\n")[0]}</span>
                <span class="aside">{author}</span>
              </>
            );
            return (
              <Disclosure key={hash} summary={summary}>
                <div class="nested">
                  <small>
                    <code>{hash.slice(0, 7)}</code> {formatTime(date)}
                  </small>
                  <CommitDiff projectId={projectId} commit={hash} />
                </div>
              </Disclosure>
            );
          })}
          {next !== null && (
            <ShowMore label="Show older commits">
              <Commits projectId={projectId} skip={next} />
            </ShowMore>
          )}
        </div>
      )}
    </Loaded>
  );
}
