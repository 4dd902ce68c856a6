import { capsuleFiles, movedUp } from "./capsules.ts";

/** As `capsuleFiles`, for `capsule/*`, with its own kinds of field in scope. */
export const richFiles = (body: string, others: Record<string, string> = {}, above = "") =>
  movedUp(capsuleFiles(body, others, `import { list, object, oneOf } from "capsule/server";\n${above}`));

export const valuesOf = (rows) => rows.map(({ id, createdAt, updatedAt, ...values }) => values);
