import type { FrameStart, StorageArea } from "../../protocol/frame.ts";
import { createStorage, Items } from "../web/storage.ts";
import { listen, tell } from "./holder.ts";

function install(area: StorageArea, entries: [string, string][]): Items {
  const items = new Items(entries);
  const value = createStorage(items, (change) => tell({ type: "store", area, ...change }));
  Object.defineProperty(window, area, { value, configurable: true });
  return items;
}

/** An opaque origin has no storage, and a frame on another site may be denied it. So the trusted page keeps the app's. */
export function installStorage(storage: FrameStart["storage"]): void {
  install("sessionStorage", storage.sessionStorage);
  const local = install("localStorage", storage.localStorage);
  listen((message) => {
    if (message.type !== "stored") return;
    const { key, value: newValue } = message;
    const oldValue = key === null ? null : (local.values.get(key) ?? null);
    local.apply(message);
    dispatchEvent(
      Object.defineProperty(new StorageEvent("storage", { key, oldValue, newValue }), "storageArea", {
        value: localStorage,
      }),
    );
  });
}
