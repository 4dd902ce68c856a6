import { __connect, ErrorBoundary } from "lakebed/client";
import { type ComponentType, render } from "preact";

/** Loads a capsule's client, and renders its `App`. An app that cannot load shows why, and still hears of new builds. */
export async function mountApp(entry: string, root: Element): Promise<void> {
  __connect();
  let App: ComponentType;
  try {
    App = (await import(entry)).App;
    if (!App) throw new Error("client/index.tsx must export a component named App");
  } catch (error) {
    App = () => {
      throw error;
    };
  }
  showApp(App, root);
}

export const unmountApp = (root: Element): void => render(null, root);

export function showApp(App: ComponentType, root: Element): void {
  render(
    <ErrorBoundary>
      <App />
    </ErrorBoundary>,
    root,
  );
}
