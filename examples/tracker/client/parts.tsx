export const CARD = "rounded-xl bg-white shadow-xs ring-1 ring-slate-200";
export const BUTTON =
  "cursor-pointer rounded-lg bg-blue-700 px-3.5 py-2 text-sm font-medium whitespace-nowrap text-white hover:bg-blue-800 disabled:opacity-60";
export const PLAIN_BUTTON =
  "cursor-pointer rounded-lg bg-white px-3.5 py-2 text-sm font-medium ring-1 ring-slate-300 hover:bg-slate-50";
export const INPUT =
  "w-full rounded-lg border border-slate-300 bg-white px-3 py-2 text-base font-normal outline-blue-600";

const KIND_COLOURS: Record<string, string> = {
  Bug: "bg-rose-50 text-rose-700 ring-rose-200",
  Feature: "bg-blue-50 text-blue-700 ring-blue-200",
  Chore: "bg-amber-50 text-amber-800 ring-amber-200",
};

export function KindBadge({ kind }: { kind: string }) {
  return (
    <span class={`shrink-0 rounded-full px-2.5 py-0.5 text-xs font-medium ring-1 ${KIND_COLOURS[kind]}`}>{kind}</span>
  );
}

export function Byline({ author, createdAt }: { author: string; createdAt: string }) {
  const day = new Date(createdAt).toLocaleDateString([], { day: "numeric", month: "short" });
  return <span class="text-sm text-slate-500">{`${author}, ${day}`}</span>;
}

export function Failure({ message }: { message: string }) {
  if (!message) return null;
  return (
    <p role="alert" class="text-sm text-red-700">
      {message}
    </p>
  );
}

export const Empty = ({ text }: { text: string }) => <p class="px-5 py-16 text-center text-slate-500">{text}</p>;
