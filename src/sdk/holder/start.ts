// An endpoint's redirect can bring the trusted page into the app's own frame, where it must not run.
import { base } from "./config.ts";

if (origin === "null") parent.postMessage({ type: "load", path: `/${location.href.slice(base.length)}` }, "*");
else void import("./main.ts");
