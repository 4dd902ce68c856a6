import type { TestCallsApi } from "../../protocol/app-host.ts";
import { listCaptured } from "../../services/email/reading.ts";
import type { CheckedWorld } from "../checked-world.ts";
import type { HostedApp } from "../hosted-app.ts";
import { replaceRows } from "../switching.ts";
import { addUpload } from "../uploads.ts";
import type { Methods } from "./methods.ts";

function worldOf({ world }: HostedApp): CheckedWorld {
  if (!world) throw new Error("Only a checked copy has a clock and a network that can be set");
  return world;
}

export const testCallsApi: Methods<TestCallsApi> = {
  async emptyTables(app) {
    await app.jobs.clear();
    await app.payments.clear();
    await app.mail.outbox.clear();
    await app.accounts.clear();
    await replaceRows(app);
  },
  direct: ({ capsule }, request) => capsule.direct(request),
  callHandler: ({ capsule }, kind, name, args, who) => capsule[kind](name, args, who),
  callEndpoint: async ({ capsule }, request, identity, address) =>
    (await import("../../checks/endpoint-function.ts")).requestEndpoint(capsule, request, { identity, address }),
  upgradeGuest: (app, guestUserId, account) => app.upgradeGuest(guestUserId, account),
  async uploadTestFile({ capsule, data }, file, who) {
    const key = await (await import("../../checks/test-upload.ts")).admitTestFile(capsule, file, who);
    const upload = { key, type: file.type, uploader: who.userId };
    await data.changeUploads((transaction, space) => addUpload(transaction, space, upload, new Uint8Array(file.size)));
    return key;
  },
  mayReadTestFile: async ({ capsule }, key, who) =>
    (await import("../../checks/test-upload.ts")).mayReadTestFile(capsule, key, who),
  passTime: (app, request) => worldOf(app).time.pass(request),
  listJobs: (app, state) => worldOf(app).time.list(state),
  pretendAt: async ({ capsule }, url, request) =>
    (await import("../../checks/test-payments.ts")).pretendAt(capsule, url, request),
  listCheckouts: async ({ capsule }) => (await import("../../checks/test-payments.ts")).listCheckouts(capsule),
  capturedMail: ({ mail }, to) => listCaptured(mail.outbox, to),
  nextOutsideCall: (app) => worldOf(app).outsideCalls.next(),
  answerOutsideCall: async (app, id, answer) => worldOf(app).outsideCalls.answer(id, answer),
  endOutsideCalls: async (app) => worldOf(app).outsideCalls.close(),
};
