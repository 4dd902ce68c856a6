// `capsule/testing`
export * from "lakebed/testing";
export { __createCapsuleTestApp as createTestApp } from "lakebed/testing";
export type { ListedCheckout } from "../../protocol/checkouts.ts";
export type { ListedMail } from "../../protocol/email.ts";
export type { ListedJob } from "../../protocol/listed-job.ts";
export type { CapsuleTestApp as TestApp, Duration, RunOptions, TestClock, TestJobs } from "../testing/capsule-app.ts";
export type { FakeFetch, FetchAnswer, FetchCall } from "../testing/fake-fetch.ts";
