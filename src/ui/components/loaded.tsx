import type { ComponentChildren } from "preact";
import type { Resource } from "../lib/resource.ts";
import { Button } from "./button.tsx";
import { Problem } from "./notice.tsx";
import { Loading } from "./placeholder.tsx";

interface LoadedProps<Value> {
  resource: Resource<Value>;
  /** Such as "Loading the versions". */
  label: string;
  children(value: Value): ComponentChildren;
}

/** A resource's content, or else its wait or its failure. */
export function Loaded<Value>({ resource, label, children }: LoadedProps<Value>) {
  const [value, error] = [resource.value.value, resource.error.value];
  return (
    <>
      <Problem text={error} action={<Button onClick={resource.load}>Try again</Button>} />
      {value === undefined ? !error && <Loading label={label} /> : children(value)}
    </>
  );
}
