import { DeployBody, ExecBody, ExecId, ExecResult } from "../protocol/api.ts";
import { BuildReply, DeployReply, LintReply } from "../protocol/operations.ts";
import { replyWhileAwaited } from "./awaited-command.ts";
import { route } from "./route.ts";

/** A person's shell, and the commands that have routes of their own. */
export const commands = [
  route(
    "POST /v1/projects/{id}/exec",
    { id: "exec", summary: "Run a command line in the shell", body: ExecBody, reply: ExecResult },
    (c, { body }) =>
      replyWhileAwaited(c.req.raw, (isWaiting) =>
        c.var.session.exec(c.var.caller.id, body.command, body.id, isWaiting),
      ),
  ),
  route(
    "GET /v1/projects/{id}/exec/{execId}",
    {
      id: "getExecResult",
      summary: "Wait for the result of a command line that was given this id",
      params: { execId: ExecId },
      reply: ExecResult,
    },
    (c, { params }) =>
      replyWhileAwaited(c.req.raw, (isWaiting) => c.var.session.execResult(c.var.caller.id, params.execId, isWaiting)),
  ),
  route(
    "POST /v1/projects/{id}/exec/{execId}/interrupt",
    { id: "interruptExec", summary: "Interrupt that command line", params: { execId: ExecId } },
    (c, { params }) => c.var.session.interruptExec(c.var.caller.id, params.execId),
  ),
  route(
    "POST /v1/projects/{id}/commands/build",
    { id: "build", summary: "Build, and refresh Preview", reply: BuildReply },
    (c) => c.var.session.build(),
  ),
  route(
    "POST /v1/projects/{id}/commands/lint",
    { id: "lint", summary: "Check syntax, imports, types and deploy rules", reply: LintReply },
    (c) => c.var.session.lint(),
  ),
  route(
    "POST /v1/projects/{id}/commands/deploy",
    { id: "deploy", summary: "Check, publish and probe the app", body: DeployBody, reply: DeployReply },
    (c, { body }) => c.var.session.deploy(c.var.caller.id, body),
  ),
];
