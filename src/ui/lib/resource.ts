import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { api } from "./api.ts";
import { Task } from "./task.ts";

/** The reply of a GET route. */
export class Resource<Value> {
  readonly value = signal<Value>();
  readonly #task = new Task();
  readonly error = this.#task.error;
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  readonly load = (): Promise<void> =>
    this.#task.run(async () => {
      this.value.value = await api<Value>("GET", this.#path);
    });
}

/** Loads `path` when the component mounts. */
export function useResource<Value>(path: string): Resource<Value> {
  return useMemo(() => {
    const resource = new Resource<Value>(path);
    queueMicrotask(resource.load);
    return resource;
  }, [path]);
}
