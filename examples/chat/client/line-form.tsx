import { useState } from "preact/hooks";
import { useAttempt } from "./use-attempt";

interface LineFormProps {
  label: string;
  placeholder: string;
  action: string;
  maxLength: number;
  dark?: boolean;
  onSubmit(text: string): Promise<unknown>;
}

/** One input and its button. The text is cleared at once, and comes back if the server refuses it. */
export function LineForm({ label, placeholder, action, maxLength, dark, onSubmit }: LineFormProps) {
  const { attempt, error } = useAttempt();
  const [text, setText] = useState("");

  function submit(event: Event) {
    event.preventDefault();
    setText("");
    attempt(() =>
      onSubmit(text).catch((failure) => {
        setText((typed) => typed || text);
        throw failure;
      }),
    );
  }

  return (
    <form onSubmit={submit} class="min-w-0 flex-1 md:flex-none">
      <div class={`flex rounded-xl p-1 ring-violet-400 focus-within:ring-2 ${dark ? "bg-white/10" : "bg-zinc-100"}`}>
        <input
          aria-label={label}
          placeholder={placeholder}
          maxLength={maxLength}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          class={`w-full min-w-0 px-2.5 outline-none ${dark ? "placeholder:text-violet-200/80 md:text-sm" : "placeholder:text-zinc-500"}`}
        />
        <button
          type="submit"
          class={`cursor-pointer rounded-lg font-medium text-white ${dark ? "px-2.5 py-1.5 text-sm hover:bg-white/15" : "bg-violet-600 px-4 py-2 hover:bg-violet-700"}`}
        >
          {action}
        </button>
      </div>
      {error && (
        <p role="alert" class={`mt-1.5 px-2 text-sm ${dark ? "text-red-200" : "text-red-700"}`}>
          {error}
        </p>
      )}
    </form>
  );
}
