import { render } from "preact";
import { startSession } from "./account/session.ts";
import { App } from "./app.tsx";

const root = document.getElementById("root");
if (root) render(<App />, root);

startSession();
// Pasting a sign-in link into a tab that is already here changes only the hash.
addEventListener("hashchange", startSession);
