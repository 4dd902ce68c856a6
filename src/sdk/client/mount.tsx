import { __connect, ErrorBoundary } from "lakebed/client";
import { type ComponentType, render } from "preact";

/** Loads a capsule's client, and gives its `App`. An app that cannot load shows why, and still hears of new builds. */
export async function loadApp(entry: string): Promise<ComponentType> {
  __connect();
  try {
    const { App } = await import(entry);
    if (!App) throw new Error("client/index.tsx must export a component named App");
    return App;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

export const mountApp = async (entry: string, root: Element): Promise<void> => showApp(await loadApp(entry), root);

export const unmountApp = (root: Element): void => render(null, root);

export function showApp(App: ComponentType, root: Element): void {
  render(
    <ErrorBoundary>
      <App />
    </ErrorBoundary>,
    root,
  );
}
