// `lakebed/testing`
export { createTestApp, type TestApp, type TestCaller, type TestContext, type TestUser } from "./app.ts";
export { createTestApp as __createCapsuleTestApp } from "./capsule-app.ts";
export { expect } from "./expect.ts";
export { vi } from "./mock.ts";
export type { Locator, Page } from "./page.ts";
export { __collect, __run } from "./runner.ts";
export { afterAll, afterEach, beforeAll, beforeEach, describe, it, it as test } from "./suites.ts";
