import type { Profile } from "../protocol/profile.ts";

const FRAMED = `The app runs in a sandboxed frame, live and in Preview.

- These work: localStorage, sessionStorage, geolocation, the clipboard, \`navigator.share\`, fullscreen and printing.
- These are absent: cookies (in endpoints too), IndexedDB, \`caches\`, service workers, notifications, the live camera and microphone, \`SharedWorker\`, \`navigator.storage\`, \`locks\` and \`credentials\`, and the \`show…Picker\` functions. Use \`ctx.auth\`, a table or localStorage, a message in the page or in \`document.title\`, \`<input type="file" capture>\` and \`<a download>\`. If the request needs more, say that the builder's owner must set APPS_DOMAIN.`;

const AT_OWN_ORIGIN =
  "The live app is an ordinary page at a host of its own. All of the web works there: cookies from endpoints, IndexedDB, a service worker that an endpoint serves, the camera, geolocation, notifications and printing.";

const PREVIEW = {
  origin: "Preview is a frame, so notifications cannot be tried there.",
  frame:
    'Preview is a sandboxed frame, so cookies, IndexedDB, service workers, the camera and notifications cannot be tried there. Test for each before using it, as in `"Notification" in window`.',
};

const LINKS = `- Make a link to share with \`\${location.origin}/path\`, or in an endpoint \`new URL("/path", req.url)\`. Both open the app wherever it is served. Never write the address out, or build it from \`hostname\`. A row's id cannot be guessed, so it can be a link's secret.
- A link from Preview opens for the project's members alone. Others need the live app, whose address \`deploy\` prints.`;

/** What a project's app can do in a browser, for the prompt and for /docs. */
export const abilitiesOf = ({ address, previewAddress }: Profile): string =>
  `# In the browser\n\n${address === "frame" ? FRAMED : `${AT_OWN_ORIGIN}\n\n- ${PREVIEW[previewAddress]}`}\n${LINKS}\n`;
