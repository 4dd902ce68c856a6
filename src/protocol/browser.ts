import * as z from "zod";

/** A DevTools address, or Cloudflare's browser binding. */
export type BrowserSource = string | { fetch(url: string, init: RequestInit): Promise<Response> };

export const PHONE_WIDTH = 375;
export const DESKTOP_WIDTH = 1280;
/** Models refuse a picture that is much longer, or shrink it until its text is lost. */
export const MAX_PICTURE_HEIGHT = 2000;

export const Screenshot = z
  .object({
    id: z.string().describe("For `getScreenshot`"),
    path: z.string(),
    user: z.string(),
    width: z.int(),
  })
  .meta({ id: "Screenshot" });
export type Screenshot = z.infer<typeof Screenshot>;
