import { useSignal } from "@preact/signals";
import { messageOf } from "./api.ts";

/** The buttons of a list, several of which may be under way at once. */
export function useRowActions(reload: () => Promise<unknown>) {
  const underWay = useSignal<string[]>([]);
  const problem = useSignal<string>();
  return {
    problem,
    /** `key` names the button. A request whose reply was lost may have been done, so the list is read again either way. */
    async act(key: string, request: () => Promise<unknown>): Promise<void> {
      underWay.value = [...underWay.value, key];
      problem.value = await request().then(() => undefined, messageOf);
      await reload();
      underWay.value = underWay.value.filter((other) => other !== key);
    },
    dismiss() {
      problem.value = undefined;
    },
    isBusy: (key: string) => underWay.value.includes(key),
  };
}
