import { FormData } from "formdata-polyfill/esm.min.js";
import type { FormEntry } from "../../../protocol/guest.ts";
import { host } from "../host.ts";

export { formDataToBlob } from "formdata-polyfill/esm.min.js";
export { FormData };

export async function parseForm(type: string | null, bytes: BufferSource): Promise<FormData> {
  const form = new FormData();
  for (const [name, value] of await host.callHost<FormEntry[]>("parseForm", { type, body: host.toBase64(bytes) })) {
    form.append(name, typeof value === "string" ? value : new File([host.fromBase64(value.body)], value.name, value));
  }
  return form;
}
