import { signal } from "@preact/signals";

/** The width below which project.css shows one pane at a time. */
const query = matchMedia("(max-width: 820px)");

export const narrow = signal(query.matches);

query.addEventListener("change", ({ matches }) => {
  narrow.value = matches;
});
