export const CARD = "rounded-2xl bg-white p-5 shadow-sm ring-1 ring-stone-200";
export const BUTTON =
  "cursor-pointer rounded-full bg-emerald-800 px-5 py-2 font-medium whitespace-nowrap text-white hover:bg-emerald-900 disabled:opacity-60";
export const QUIET_BUTTON =
  "cursor-pointer rounded-full px-3 py-2 text-sm font-medium text-stone-600 hover:bg-stone-100";

interface FieldProps {
  label: string;
  value: string;
  maxLength: number;
  inputMode?: "email" | "numeric";
  onInput(value: string): void;
}

export function Field({ label, onInput, ...input }: FieldProps) {
  return (
    <label class="grid min-w-0 gap-1 text-sm font-medium text-stone-700">
      {label}
      <input
        {...input}
        required
        onInput={(event) => onInput(event.currentTarget.value)}
        class="w-full rounded-lg border border-stone-300 px-3 py-2 text-base font-normal text-stone-900 outline-emerald-700"
      />
    </label>
  );
}

export function Failure({ message }: { message: string }) {
  if (!message) return null;
  return (
    <p role="alert" class="mt-3 text-sm text-red-700">
      {message}
    </p>
  );
}
