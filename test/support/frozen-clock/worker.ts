import { afterAll, beforeAll } from "vitest";
import * as product from "../../../dist/worker/index.js";
import { freeze } from "./freeze.js";

/** For a file or a `describe` of test/worker. The tests share the product's isolate, so their clock is frozen too. */
export function useFrozenClock(): void {
  let thaw: () => void;
  beforeAll(() => {
    thaw = freeze(product);
  });
  afterAll(() => thaw());
}
