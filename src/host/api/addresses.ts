import type { AddressesApi } from "../../protocol/app-host.ts";
import { storedSlugs } from "../app-addresses.ts";
import type { Methods } from "./methods.ts";

export const addressesApi: Methods<AddressesApi> = {
  slugs: async ({ sql }) => (await storedSlugs.get(sql)) ?? [],
  setSlugs: ({ sql }, slugs) => storedSlugs.set(sql, slugs),
  setAddress: (app, address) => app.setAddress(address),
  publicId: async ({ keys }) => keys.id,
};
