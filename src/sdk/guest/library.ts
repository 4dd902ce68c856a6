import type { GuestLibrary } from "../../protocol/guest.ts";
import { askHost } from "./channel.ts";

/** Each is bundled apart, so it shares no module with the boot script: it has the globals and `host.ts`. */
interface Libraries {
  events: typeof import("./libraries/events.ts");
  forms: typeof import("./libraries/forms.ts");
  streams: typeof import("./libraries/streams.ts");
}

const loaded: Partial<Libraries> = {};

/** The first use fetches its code from the host and runs it. That cannot be an `import()`, as a global is read at once. */
export function library<Name extends GuestLibrary>(name: Name): Libraries[Name] {
  const exports: Libraries[Name] = loaded[name] ?? new Function(askHost<string>("library", name))();
  loaded[name] = exports;
  return exports;
}
