import { GitCommitHorizontal } from "lucide-preact";
import type { CommitPage } from "../../protocol/git.ts";
import { Disclosure } from "../components/disclosure.tsx";
import { FileDiffs } from "../components/file-diffs.tsx";
import { Loaded } from "../components/loaded.tsx";
import { ShowMore } from "../components/show-more.tsx";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";

/** One page of the log, and on request the next. */
export function Commits({ gitPath, skip = 0 }: { gitPath: string; skip?: number }) {
  const page = useResource<CommitPage>(`${gitPath}/log?skip=${skip}`);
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
                  <FileDiffs path={`${gitPath}/diff?commit=${hash}`} />
                </div>
              </Disclosure>
            );
          })}
          {next !== null && (
            <ShowMore label="Show older commits">
              <Commits gitPath={gitPath} skip={next} />
            </ShowMore>
          )}
        </div>
      )}
    </Loaded>
  );
}
