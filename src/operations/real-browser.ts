import type { RealApp } from "../checks/browser/real-app.ts";
import { MAX_SCREENSHOT_BYTES, storeScreenshot } from "../checks/screenshots.ts";
import { publish } from "../deploy/publish.ts";
import { withoutSecrets } from "../lib/redact.ts";
import type { Screenshot } from "../protocol/browser.ts";
import { CHECKED_ADDRESSES } from "../protocol/checked-app.ts";
import { ApiError } from "../protocol/errors.ts";
import type { Candidate, Loaded } from "./candidate.ts";

const NO_BROWSER =
  "This builder has no real browser. Its owner can install Chrome, Chromium or Edge on its computer, or set BROWSER_CDP_URL";

/** The app in the real browser, on empty scratch data, until `work` ends. Call it in the project's turn. */
export async function withRealApp<T>(
  candidate: Candidate,
  loaded: Loaded,
  work: (app: RealApp) => Promise<T>,
): Promise<T> {
  const { project, signal } = candidate;
  const source = project.browser();
  if (!source) throw new ApiError("refused", NO_BROWSER);
  const [{ connectToBrowser }, { RealApp }, { relayOutsideCalls }] = await Promise.all([
    import("../checks/browser/connect.ts"),
    import("../checks/browser/real-app.ts"),
    import("../checks/browser/outside-relay.ts"),
  ]);
  const { address } = await candidate.profile();
  const grants = loaded.code.grants();
  const outside = loaded.newOutsideCalls();
  let endRelay = async () => {};
  const host = project.objects.checked();
  async function serve(): Promise<void> {
    // A crash may have left an earlier one.
    await host.erase();
    await host.setAddress(CHECKED_ADDRESSES[address].address);
    endRelay = relayOutsideCalls(host, outside);
    await publish(host, loaded, grants);
  }
  const [connecting, serving] = [connectToBrowser(source, signal), serve()];
  const [connected] = await Promise.allSettled([connecting, serving]);
  try {
    const [browser] = await Promise.all([connecting, serving]);
    const endpoints = Object.values(loaded.manifest.endpoints).flatMap(({ method, path }) =>
      method === "GET" ? path : [],
    );
    return await work(new RealApp(browser, { host, address, grants, endpoints, outside }));
  } finally {
    if (connected.status === "fulfilled") await connected.value.close();
    await endRelay();
    await project.objects.checked().erase();
  }
}

/** `text` is what the page says. Secrets can be removed from that and not from its picture. */
export async function keepScreenshot(
  { project }: Candidate,
  { jpeg, text, ...view }: Omit<Screenshot, "id"> & { jpeg: Uint8Array; text: string },
): Promise<Screenshot | { refusal: string }> {
  if (withoutSecrets(text, await project.secrets()) !== text)
    return { refusal: "the page shows one of the app's secrets" };
  if (jpeg.length > MAX_SCREENSHOT_BYTES) return { refusal: "the picture is too large. Try a smaller width" };
  return { id: await storeScreenshot(project.sql, jpeg), ...view };
}
