import { Setup, SetupTest, SetupTestBody } from "../protocol/setup.ts";
import { route } from "./route.ts";

export const setup = [
  route(
    "GET /v1/projects/{id}/setup",
    { id: "getSetup", summary: "What the app uses, and what of that is missing", reply: Setup },
    (c) => c.var.session.setup(),
  ),
  route(
    "POST /v1/projects/{id}/setup/test",
    { id: "testSetup", summary: "Test a secret, a host or Google sign-in", body: SetupTestBody, reply: SetupTest },
    (c, { body }) => c.var.session.testSetup(body),
  ),
];
