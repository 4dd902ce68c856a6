import { ask } from "../components/ask.tsx";
import { confirmationsIn } from "../lib/api.ts";

/** Asks for a slug or a domain. Where another app has had it, the builder's owner is asked before it passes on. */
export async function withTakeOver(request: (confirm: string[]) => Promise<unknown>): Promise<void> {
  try {
    await request([]);
  } catch (error) {
    const [asked] = confirmationsIn(error);
    if (!asked) throw error;
    const run = () => request([asked.id]);
    ask({ title: "Take over this address?", text: asked.message, action: "Take it over", danger: true, run });
  }
}
