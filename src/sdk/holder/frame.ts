import { FRAME_FEATURES, FRAME_SANDBOX, HOLDER_PARAMETER, PREVIEW_PARAMETER } from "../../protocol/frame.ts";
import { canReach } from "../browser/auth.ts";
import { appId, base, previewRoot, sdk } from "./config.ts";

/** What fits across A4 or Letter within a browser's margins. */
const PAPER_WIDTH_PX = 700;

let isRootReached = false;

/** A frame for the app: at a Preview's own host where this browser finds that, and otherwise with an opaque origin. */
export async function createFrame(): Promise<HTMLIFrameElement> {
  isRootReached ||= previewRoot !== undefined && (await canReach(previewRoot, appId));
  const query = new URLSearchParams({
    [PREVIEW_PARAMETER]: base.split("/").at(-2) ?? "",
    [HOLDER_PARAMETER]: location.origin,
  });
  const where = isRootReached
    ? { sandbox: `${FRAME_SANDBOX} allow-same-origin`, src: `${previewRoot}__lakebed/frame?${query}` }
    : { sandbox: FRAME_SANDBOX, src: `${base}__lakebed/frame?v=${sdk}` };
  return Object.assign(document.createElement("iframe"), { title: "App", allow: FRAME_FEATURES, ...where });
}

/**
 * A browser prints no more of a frame than its box shows, and asks nobody first. So on paper the frame keeps the width
 * at which its content was measured, takes that content's height, and is scaled to fit.
 */
export function setPrintedSize(width: number, height: number): void {
  const { style } = document.documentElement;
  style.setProperty("--content-width", `${width}px`);
  style.setProperty("--content-height", `${height}px`);
  style.setProperty("--scale", String(Math.min(1, PAPER_WIDTH_PX / width)));
}
