import { publish } from "../deploy/publish.ts";
import { withoutSecrets } from "../lib/redact.ts";
import { Candidate } from "../operations/candidate.ts";
import { type Caller, principalOf } from "../protocol/accounts.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import { ApiError } from "../protocol/errors.ts";
import { MAX_VERSION_DATA_BYTES } from "../protocol/versions.ts";
import { chunksIn } from "../storage/chunked.ts";
import type { Versions } from "../workspace/versions.ts";
import type { OpenProject } from "./open-project.ts";

/**
 * Runs a version in a Preview of the caller's own, and gives its path. The rows are a copy: of `data`, or else of Preview's,
 * which is what restoring the files alone would leave.
 */
export function previewVersion(open: OpenProject, versions: Versions, caller: Caller, id: string, data?: Uint8Array[]) {
  const project = open.as("person");
  return project.inTurn(async () => {
    const grants = await project.grants();
    const current = new Candidate(project, await project.source());
    const { loaded, diagnostics } = await current.withSource(await versions.source(id)).load();
    if (!loaded || diagnostics.length > 0) {
      const causes = withoutSecrets(diagnostics.slice(0, 5).map(formatDiagnostic), grants.env);
      throw new ApiError("refused", ["This version does not build.", ...causes].join("\n"));
    }
    const host = () => open.versionPreview(caller.id);
    // The rows of the last version that was shown there must not meet this one's migrations.
    await host().loadRows([]);
    await publish(host(), loaded, grants);
    const present = data ? null : await project.objects.preview().dumpRows(MAX_VERSION_DATA_BYTES);
    const rows = present ? chunksIn(present) : data;
    await (rows ? host().loadRows(rows) : host().resetData());
    return `/p/${project.id}/${caller.id}/${await host().previewToken(principalOf(caller))}/`;
  });
}
