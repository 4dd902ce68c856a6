import type { AddressKind } from "../protocol/addresses.ts";
import { APP_OWNER, type Identity } from "../protocol/app.ts";
import type { ModuleGraph } from "../protocol/capsule.ts";
import type { Manifest } from "../protocol/manifest.ts";
import type { UploadInfo } from "../protocol/uploads.ts";
import { appFaultOf } from "../runtime/faults.ts";
import type { CapsuleCode } from "../runtime/server-code.ts";
import type { Sql } from "../storage/sql.ts";
import { AppTime } from "./app-time.ts";
import { askingAi } from "./checked-ai.ts";
import { CookieJar } from "./cookie-jar.ts";
import { requestEndpoint } from "./endpoint-function.ts";
import { HeadlessPage } from "./headless-page.ts";
import type { OutsideCalls } from "./outside-calls.ts";
import { withScratch } from "./scratch.ts";
import { browserOf, type ScratchApp } from "./scratch-app.ts";
import { SimulatedVisit } from "./simulated-visit.ts";
import { listCheckouts, pretendAt } from "./test-payments.ts";
import { admitTestFile, mayReadTestFile } from "./test-upload.ts";

interface SimulatedApp {
  sql: Sql;
  code: CapsuleCode;
  manifest: Manifest;
  client: ModuleGraph;
  address: AddressKind;
  outside: OutsideCalls;
}

/** The app with simulated pages, until `work` ends. */
export function withSimulatedApp<T>(given: SimulatedApp, work: (app: ScratchApp) => Promise<T>): Promise<T> {
  const { sql, code, manifest, client, address, outside } = given;
  let time: AppTime | undefined;
  let env = {};
  const grants = () => ({ ...code.grants(), env: { ...code.grants().env, ...env } });
  const pages: HeadlessPage[] = [];
  const jars = new Map<string, CookieJar>();
  const visits = new Map<string, SimulatedVisit>();
  const uploads = new Map<string, UploadInfo>();
  const findUpload = async (key: string) => uploads.get(key);
  function moveUploads(guestUserId: string, account: Identity): void {
    for (const file of uploads.values()) if (file.ownerId === guestUserId) file.ownerId = account.userId;
  }
  function jarOf({ userId }: Identity): CookieJar {
    const jar = jars.get(userId) ?? new CookieJar();
    jars.set(userId, jar);
    return jar;
  }

  return withScratch(
    sql,
    {
      ...code,
      grants,
      findUpload,
      network: outside.network,
      askAi: askingAi((request) => outside.ai.answer(request)),
      now: () => time?.fixed,
    },
    manifest,
    (scratch) => {
      const { capsule } = scratch;
      const appTime = new AppTime(
        () => capsule,
        () => scratch.server.watches.invalidate(),
      );
      time = appTime;
      const app: ScratchApp = {
        outside,
        empty() {
          uploads.clear();
          return scratch.empty();
        },
        passTime: (request) => appTime.pass(request),
        listJobs: (state) => appTime.list(state),
        pretendAt: (url, request) => pretendAt(capsule, url, request),
        listCheckouts: () => listCheckouts(capsule),
        listMail: (to) => scratch.mail.list(to),
        seed: () => capsule.seedIfEmpty(APP_OWNER).catch((error) => void appFaultOf(error)),
        async setEnv(added) {
          env = added;
        },
        direct: (request) => capsule.direct(request),
        call: (kind, name, args, who) => capsule[kind](name, args, who),
        request: (request, who) =>
          requestEndpoint(capsule, request, { identity: who, address, cookies: who ? jarOf(who) : undefined }),
        upgradeGuest(guestUserId, account) {
          const jar = jars.get(guestUserId);
          if (jar) jars.set(account.userId, jar);
          moveUploads(guestUserId, account);
          return capsule.upgradeGuest(guestUserId, account);
        },
        async upload(file, who) {
          const key = await admitTestFile(capsule, file, who);
          uploads.set(key, { ...file, key, ownerId: who.userId });
          return key;
        },
        mayRead: (key, who) => mayReadTestFile(capsule, key, who),
        async newPage(identity) {
          const visit = visits.get(browserOf(identity)) ?? (await SimulatedVisit.of(scratch, identity, moveUploads));
          // In a `lakebed/*` app, signing in or out holds for that page alone.
          if (code.server.dialect === "capsule") visits.set(browserOf(identity), visit);
          const page = await HeadlessPage.create(scratch, client, { visit, address, cookies: jarOf(identity) });
          pages.push(page);
          return page;
        },
        endVisits() {
          for (const page of pages.splice(0)) page.close();
          jars.clear();
          visits.clear();
          return scratch.server.watches.settled();
        },
      };
      return work(app).finally(app.endVisits);
    },
  );
}
