const COLOURS = ["bg-[#ffb4a2]", "bg-[#a8dcff]", "bg-[#b5e8b0]", "bg-[#ffc8ec]", "bg-[#d3c5ff]", "bg-[#9fe6dc]"];

export function Avatar({ name }: { name: string }) {
  const colour = COLOURS[[...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % COLOURS.length];
  return (
    <span
      aria-hidden="true"
      class={`grid size-9 shrink-0 place-content-center rounded-full text-base font-bold text-ink uppercase ${colour}`}
    >
      {[...name][0]}
    </span>
  );
}

/** A speech bubble that smiles. */
export const Face = ({ class: size }: { class: string }) => (
  <svg aria-hidden="true" viewBox="0 0 32 32" class={size}>
    <path d="M16 1a15 15 0 1 1 0 30H1V16A15 15 0 0 1 16 1z" class="fill-current" />
    <path
      d="M10 18a6.5 6.5 0 0 0 12 0M12 11v2M20 11v2"
      stroke-linecap="round"
      class="fill-none stroke-(--features) stroke-[2.2]"
    />
  </svg>
);
