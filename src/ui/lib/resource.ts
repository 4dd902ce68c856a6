import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Input, InputArgument, Reply } from "../../http/calls.ts";
import { api, type GetRoute, urlOf } from "./api.ts";
import { coalesced } from "./coalesced.ts";
import { Task } from "./task.ts";

/** The reply of a GET route. */
export class Resource<Value> {
  readonly value = signal<Value>();
  readonly #task = new Task();
  readonly error = this.#task.error;
  readonly #get: () => Promise<Value>;

  constructor(get: () => Promise<Value>) {
    this.#get = get;
  }

  readonly load = coalesced(() =>
    this.#task.run(async () => {
      this.value.value = await this.#get();
    }),
  );
}

/** Loads a route when the component mounts, and again whenever its input or `revision` changes. */
export function useResource<Name extends GetRoute>(
  name: Name,
  input: Input<Name>,
  revision?: unknown,
): Resource<Reply<Name>> {
  const argument = [input] as InputArgument<Name>;
  const resource = useMemo(() => new Resource(() => api(name, ...argument)), [urlOf(name, ...argument)]);
  useLayoutEffect(() => void resource.load(), [resource, revision]);
  return resource;
}
