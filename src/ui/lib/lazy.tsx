import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { Button } from "../components/button.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";

/** A component whose code is fetched when it first shows. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>): ComponentType<Props> {
  const loaded = signal<ComponentType<Props> | "failed">();
  let isStarted = false;
  return function Lazy(props: Props) {
    if (!isStarted) {
      isStarted = true;
      load()
        .catch(() => "failed" as const)
        .then((outcome) => {
          loaded.value = outcome;
        });
    }
    const Component = loaded.value;
    if (Component !== "failed") return Component ? <Component {...props} /> : <Loading label="Loading" />;
    // A browser remembers a module that failed, and after an update the old files are gone.
    return (
      <Placeholder title="This part did not load" text="The connection dropped, or the builder has been updated.">
        <Button onClick={() => location.reload()}>Reload the page</Button>
      </Placeholder>
    );
  };
}
