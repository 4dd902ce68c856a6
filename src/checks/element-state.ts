import * as z from "zod";

/** As a page tells it. */
export const ElementState = z.object({
  text: z.string(),
  value: z.string(),
  checked: z.boolean(),
  disabled: z.boolean(),
  attributes: z.record(z.string(), z.string()),
});
