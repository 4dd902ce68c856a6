import { cookiesOf } from "./cookies.ts";
import { anonymous, owner } from "./worker.ts";

/** The headers of a live app's owner. */
export async function asOwner(project: { path: string }) {
  const { url } = await owner.json("POST", `${project.path}/live/owner-link`);
  return { cookie: cookiesOf(await anonymous(url)) };
}

/** Stores a public upload, and gives its key and URL. */
export async function upload(appUrl: string, headers: Record<string, string>, body: string | Uint8Array) {
  const response = await anonymous(`${appUrl}storage?public=true`, { method: "POST", headers, body });
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response.json();
}
