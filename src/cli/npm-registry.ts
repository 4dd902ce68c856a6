import { exec } from "node:child_process";
import { promisify } from "node:util";

/** The registry that npm on this computer uses. npm tells its own scripts, and asking it takes a moment. */
export async function npmRegistry(): Promise<string | undefined> {
  const asked = () => promisify(exec)("npm config get registry", { timeout: 10_000 }).catch(() => undefined);
  const url = URL.parse(process.env.npm_config_registry ?? (await asked())?.stdout.trim() ?? "");
  // A login in the address is left out, since it would show among the Worker's variables.
  return url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname : undefined;
}
