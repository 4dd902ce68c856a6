import { pause } from "../lib/pace.ts";

let isLoaded = false;

/** Imports a module that needs TypeScript. Loading that is one long step, so others go before it and after it. */
export async function withTypeScript<Module>(load: () => Promise<Module>): Promise<Module> {
  if (isLoaded) return load();
  await pause();
  const module = await load();
  isLoaded = true;
  await pause();
  return module;
}
