// Runs in an app's frame that has navigated to a path that is not served to it, or in a tab that has opened one.
const { opener }: { opener?: string } = JSON.parse(document.documentElement.dataset.config ?? "");
const path = location.pathname + location.search + location.hash;

if (parent !== window) parent.postMessage({ type: "load", path }, "*");
else if (opener) location.replace(opener + path);
else document.body.append("There is no app at this address. A Preview opens from the builder.");

export {};
