import { useState } from "preact/hooks";
import { toast } from "./ui/toast";

/** A form of one input. The text is cleared at once, and comes back if the server refuses it. */
export function useLine(send: (text: string) => Promise<unknown>) {
  const [value, setValue] = useState("");

  function onSubmit(event: Event) {
    event.preventDefault();
    setValue("");
    send(value).catch((failure: Error) => {
      setValue((typed) => typed || value);
      toast.error(failure.message);
    });
  }

  const onInput = (event: { currentTarget: HTMLInputElement }) => setValue(event.currentTarget.value);
  return { onSubmit, input: { value, onInput, autocomplete: "off" } };
}
