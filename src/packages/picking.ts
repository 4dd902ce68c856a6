// The registry's answers as entries of a lock file.
import { tooLarge } from "../http/streams.ts";
import type { Settings } from "../protocol/settings.ts";
import type { PickVersion } from "./choices.ts";
import { MAX_UNPACKED_BYTES } from "./limits.ts";
import { integrityOf, Registry } from "./registry.ts";
import type { Wanted } from "./specs.ts";
import { isEmpty } from "./writing.ts";

export interface Picker {
  pick: PickVersion;
  /** Throws for a tarball that the registry has said is past the limit, which spares its download. */
  checkSize(integrity: string): void;
}

/** It needs no registry until it is asked. */
export function pickerOf({ NPM_REGISTRY }: Settings, signal: AbortSignal): Picker {
  const oversized = new Map<string, string>();
  let registry: Registry | undefined;
  return {
    async pick(name, [range = "*", ...also]) {
      registry ??= new Registry(NPM_REGISTRY, signal);
      const published = await registry.pick({ name, range }, also);
      const { version, description: _description, dist, scripts, hasInstallScript, ...rest } = published;
      const integrity = integrityOf(published);
      if ((dist.unpackedSize ?? 0) > MAX_UNPACKED_BYTES) oversized.set(integrity, `${name}@${version}`);
      // The builder runs no script, but npm goes by this mark.
      const runsScript = hasInstallScript || ["preinstall", "install", "postinstall"].some((key) => scripts?.[key]);
      const fields = Object.entries({ ...rest, hasInstallScript: runsScript || undefined });
      return { version, integrity, ...Object.fromEntries(fields.filter(([, value]) => !isEmpty(value))) };
    },
    checkSize(integrity) {
      const label = oversized.get(integrity);
      if (label) throw tooLarge(`${label} is too large: a package`, MAX_UNPACKED_BYTES);
    },
  };
}

/** What `npm view` shows. */
export async function describeVersion({ NPM_REGISTRY }: Settings, wanted: Wanted, signal?: AbortSignal) {
  const published = await new Registry(NPM_REGISTRY, signal).pick(wanted);
  const { version, description, license, deprecated, dependencies, peerDependencies, dist } = published;
  return { version, description, license, deprecated, dependencies, peerDependencies, unpackedSize: dist.unpackedSize };
}
