// Runs in an app's frame that has navigated to a path of the builder's.
import { tell } from "./holder.ts";

tell({ type: "load", path: location.pathname + location.search + location.hash });
