import { FileMinus, FilePen, FilePlus } from "lucide-preact";
import type { FileChange, FileDiff } from "../../protocol/versions.ts";
import type { Resource } from "../lib/resource.ts";
import { Disclosure } from "./disclosure.tsx";
import { Loaded } from "./loaded.tsx";
import { Output } from "./output.tsx";

const ICONS = { added: FilePlus, changed: FilePen, deleted: FileMinus };

export function ChangeSummary({ path, change, added, removed }: FileChange) {
  const Icon = ICONS[change];
  return (
    <>
      <Icon />
      <span class="unseen">{change}</span>
      <code class="subject">{path}</code>
      <span class="counts">
        <span class="passed">+{added}</span> <span class="failed">−{removed}</span>
      </span>
    </>
  );
}

export function Patch({ patch }: Pick<FileDiff, "patch">) {
  const hunks = patch?.replace(/^--- .*\n\+\+\+ .*\n?/, "").trimEnd();
  return (
    <Output
      diff
      text={hunks || (patch === null ? "This file is binary, or too large to compare." : "No line changed.")}
    />
  );
}

/** The files that a route's diff holds, each of which expands. */
export function FileDiffs({ diff }: { diff: Resource<{ files: FileDiff[] }> }) {
  return (
    <Loaded resource={diff} label="Comparing">
      {({ files }) => (
        <div>
          {files.length === 0 && <p class="muted">No file changed.</p>}
          {files.map((file) => (
            <Disclosure key={file.path} summary={<ChangeSummary {...file} />}>
              <Patch patch={file.patch} />
            </Disclosure>
          ))}
        </div>
      )}
    </Loaded>
  );
}
