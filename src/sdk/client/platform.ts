import type { AppPlatform } from "../../protocol/platform.ts";

export function platform(): AppPlatform {
  const found: AppPlatform | undefined = Reflect.get(globalThis, "__LAKEBED_PLATFORM__");
  if (!found)
    throw new Error("lakebed/client works only in a page. In a test, open one with createTestApp().user(name).open()");
  return found;
}
