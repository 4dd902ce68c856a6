// `capsule/testing`
export * from "lakebed/testing";
export { __createCapsuleTestApp as createTestApp } from "lakebed/testing";
export type { CapsuleTestApp as TestApp, Duration, TestClock } from "../testing/capsule-app.ts";
export type { FakeFetch, FetchAnswer, FetchCall } from "../testing/fake-fetch.ts";
