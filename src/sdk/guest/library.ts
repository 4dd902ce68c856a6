import type { GuestLibrary } from "../../protocol/guest.ts";
import { askHost } from "./channel.ts";
import { lazyModules } from "./lazy-modules.ts";

/** Each is bundled apart, so it shares no module with the boot script: it has the globals and `host.ts`. */
interface Libraries {
  events: typeof import("./libraries/events.ts");
  forms: typeof import("./libraries/forms.ts");
  streams: typeof import("./libraries/streams.ts");
}

export const library = lazyModules<Pick<Libraries, GuestLibrary>>((name) => askHost("library", name));
