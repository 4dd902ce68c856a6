import * as z from "zod";
import type { FormEntry } from "../protocol/guest.ts";
import { checkPairs, hostFunction } from "./host-function.ts";

/** What a guest's `formData()` asks of the host, which has the standard parser. `body` is base64. */
export const parseForm = hostFunction(z.object({ type: z.string().nullable(), body: z.string() }), async (sent) => {
  const headers = new Headers(sent.type === null ? {} : { "content-type": sent.type });
  const bytes = Buffer.from(sent.body, "base64");
  if (/urlencoded/i.test(sent.type ?? "")) checkPairs(bytes.toString("latin1"));
  const entries: FormEntry[] = [];
  for (const [name, value] of await new Response(bytes, { headers }).formData()) {
    if (typeof value === "string") entries.push([name, value]);
    else {
      const body = Buffer.from(await value.arrayBuffer()).toString("base64");
      entries.push([name, { name: value.name, type: value.type, body }]);
    }
  }
  return entries;
});
