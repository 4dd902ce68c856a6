import type { ReleasesApi } from "../../protocol/app-host.ts";
import { hasBlob, putBlob } from "../../storage/blobs.ts";
import { addBlobRef } from "../blob-refs.ts";
import { INCOMING, listReleases } from "../releases.ts";
import type { Methods } from "./methods.ts";

export const releasesApi: Methods<ReleasesApi> = {
  async missingAssets({ sql }, hashes) {
    const missing: string[] = [];
    for (const hash of hashes) if (!(await hasBlob(sql, hash))) missing.push(hash);
    return missing;
  },
  putAsset: ({ sql }, bytes) =>
    sql.transaction(async (transaction) => addBlobRef(transaction, INCOMING, await putBlob(transaction, bytes))),
  async activate(app, capsule, grants, confirmed) {
    await app.setGrants(grants);
    return app.activate(capsule, confirmed);
  },
  setGrants: (app, grants) => app.setGrants(grants),
  releases: ({ sql }) => listReleases(sql),
  rollBack: (app, release, confirmed) => app.rollBack(release, confirmed),
  takeDown: (app) => app.takeDown(),
};
