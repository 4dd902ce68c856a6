import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { api } from "./api.ts";
import { coalesced } from "./coalesced.ts";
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

  readonly load = coalesced(() =>
    this.#task.run(async () => {
      this.value.value = await api<Value>("GET", this.#path);
    }),
  );
}

/** Loads `path` when the component mounts, and again whenever `revision` changes. */
export function useResource<Value>(path: string, revision?: unknown): Resource<Value> {
  const resource = useMemo(() => new Resource<Value>(path), [path]);
  useLayoutEffect(() => void resource.load(), [resource, revision]);
  return resource;
}
