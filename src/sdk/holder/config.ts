import type { HolderConfig } from "../../protocol/frame.ts";

export const { base, appId, isPreview, previewRoot, sdk }: HolderConfig = JSON.parse(
  document.documentElement.dataset.config ?? "",
);

/** In the builder's page, and not a tab of its own. */
export const isEmbedded = window.parent !== window;

/** Where a path of the app really is. No path leads outside the app, since this page's requests carry cookies. */
export function urlOf(path: string): string {
  const url = URL.parse(base + path.slice(1))?.href;
  return url?.startsWith(base) ? url : base;
}

export const pathOf = (url: string): string => `/${url.slice(base.length).replace(/^\/+/, "")}`;

/** A name in this tab's `sessionStorage`. Two frames of one Preview keep apart by their `name`. */
export const tabKey = (name: string): string => `app:${appId}:${window.name}:${name}`;
