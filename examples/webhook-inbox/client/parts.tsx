export const CARD = "rounded-xl bg-neutral-900 ring-1 ring-white/10";
export const BUTTON =
  "cursor-pointer rounded-lg bg-lime-300 px-3.5 py-2 text-sm font-semibold text-neutral-950 hover:bg-lime-200";
export const PLAIN_BUTTON =
  "cursor-pointer rounded-lg px-3.5 py-2 text-sm font-medium ring-1 ring-white/15 hover:bg-white/10";
export const CODE = "rounded-lg bg-black/50 p-3 font-mono text-sm whitespace-pre-wrap wrap-anywhere";

export function Failure({ message }: { message: string }) {
  if (!message) return null;
  return (
    <p role="alert" class="text-sm text-red-300">
      {message}
    </p>
  );
}
