import type { StorageArea } from "../../protocol/frame.ts";
import type { StoredValues } from "../../protocol/moves.ts";
import { showProblem } from "../browser/notice.ts";

function entriesOf(area: StorageArea): [string, string][] {
  const storage = window[area];
  // `Object.entries` would miss an item that is named as a method is.
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "");
  return keys.map((key) => [key, storage.getItem(key) ?? ""]);
}

export const readValues = async (): Promise<StoredValues> => ({
  localStorage: entriesOf("localStorage"),
  sessionStorage: entriesOf("sessionStorage"),
});

export async function addValues(values: StoredValues): Promise<void> {
  for (const area of ["localStorage", "sessionStorage"] as const) {
    for (const [key, value] of values[area]) {
      try {
        if (window[area].getItem(key) === null) window[area].setItem(key, value);
      } catch {
        showProblem("This app has a new address, and the browser had no room there for all that it had stored.");
      }
    }
  }
}
