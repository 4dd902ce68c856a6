import { FRAME_FEATURES, FRAME_SANDBOX, HOLDER_PARAMETER, PREVIEW_PARAMETER } from "../../protocol/frame.ts";
import { canReach } from "../browser/auth.ts";
import { appId, base, previewRoot, sdk } from "./config.ts";

/** A4's, which Letter nearly shares. */
const PAPER_RATIO = Math.SQRT2;
const MIN_PAGE_WIDTH_PX = 700;

const printStyles = new CSSStyleSheet();
document.adoptedStyleSheets = [printStyles];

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
 * A browser prints no more of a frame than its box shows, and asks nobody first. So on paper the frame takes its
 * content's height, on pages as wide as that was measured at, which the printer scales to its own.
 */
export function setPrintedSize(width: number, height: number): void {
  const [inner, margin] = [Math.max(width, MIN_PAGE_WIDTH_PX), 40];
  const page = inner + 2 * margin;
  printStyles.replaceSync(`@page { size: ${page}px ${page * PAPER_RATIO}px; margin: ${margin}px }
    @media print { html, body { height: auto } iframe { width: ${width}px; height: ${height}px; margin: auto } }`);
}
