import { clear, createStore, del, entries, set } from "idb-keyval";
import type { FrameStart, StorageArea, StorageChange } from "../../protocol/frame.ts";
import { Items } from "../web/storage.ts";
import { appId, tabKey } from "./config.ts";

// A database for each app, since `localStorage` here is the builder's and an app could fill it.
const store = createStore(`app-v1-${appId}`, "items");
const otherTabs = new BroadcastChannel(`app-${appId}`);
const SESSION_KEY = tabKey("storage-v1");

const session = new Items(JSON.parse(sessionStorage.getItem(SESSION_KEY) ?? "[]"));
const local = entries<string, string>(store).then((found) => new Items(found));

export const readStorage = async (): Promise<FrameStart["storage"]> => ({
  localStorage: [...(await local).values],
  sessionStorage: [...session.values],
});

export async function changeStorage(area: StorageArea, { key, value }: StorageChange): Promise<void> {
  if (area === "sessionStorage") {
    session.apply({ key, value });
    return sessionStorage.setItem(SESSION_KEY, JSON.stringify([...session.values]));
  }
  (await local).apply({ key, value });
  otherTabs.postMessage({ key, value });
  await (key === null ? clear(store) : value === null ? del(key, store) : set(key, value, store));
}

export function onChangeElsewhere(listener: (change: StorageChange) => void): void {
  otherTabs.onmessage = async ({ data }: MessageEvent<StorageChange>) => {
    (await local).apply(data);
    listener(data);
  };
}
