import * as z from "zod";
import type { FormEntry } from "../protocol/guest.ts";
import { hostFunction } from "./host-function.ts";

/** What a guest's `formData()` asks of the host, which has the standard parser. `body` is base64. */
export const parseForm = hostFunction(z.object({ type: z.string().nullable(), body: z.string() }), async (sent) => {
  const headers = new Headers(sent.type === null ? {} : { "content-type": sent.type });
  const entries: FormEntry[] = [];
  for (const [name, value] of await new Response(Buffer.from(sent.body, "base64"), { headers }).formData()) {
    if (typeof value === "string") entries.push([name, value]);
    else {
      const body = Buffer.from(await value.arrayBuffer()).toString("base64");
      entries.push([name, { name: value.name, type: value.type, body }]);
    }
  }
  return entries;
});
