import { MousePointerClick, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { clip } from "../../lib/words.ts";
import { Button } from "../components/button.tsx";
import type { SelectedElement } from "../preview/selected-element.ts";
import type { PaneProps } from "../project/project-store.ts";

const MAX_CODE_CHARACTERS = 160;

const placeOf = ({ place: { value } }: SelectedElement) => (value.line ? `${value.path}:${value.line}` : value.path);

/** The words come from the app, so they are quoted. */
const entry = (element: SelectedElement, words: string) =>
  `- ${JSON.stringify(placeOf(element))}: ${JSON.stringify(words)}`;

const section = (title: string, entries: string[]) =>
  entries.length > 0 ? `\n\n${title}:\n${entries.join("\n")}` : "";

/** A message, and where the elements that it is about are now. */
export async function withPicked(text: string, picked: SelectedElement[]): Promise<string> {
  await Promise.all(picked.map((element) => element.follow()));
  const elements = picked.map((element) => entry(element, `<${element.tag}> ${element.text}`.trim()));
  // By its code, a line can be found again after it has moved while the message waited in the queue.
  const lines = picked.flatMap((element) => {
    const { code } = element.place.value;
    return code ? entry(element, clip(code, MAX_CODE_CHARACTERS)) : [];
  });
  return text + section("Selected in Preview", elements) + section("The code there when this was sent", lines);
}

export function PickedChips({ project: { picked, revisions } }: PaneProps) {
  // A failure here needs no word: sending looks again, and reports its own.
  useEffect(
    () => void Promise.allSettled(picked.value.map(({ follow }) => follow())),
    [picked.value, revisions.files.value],
  );
  if (picked.value.length === 0) return null;
  const remove = (gone: SelectedElement) => () => {
    picked.value = picked.value.filter((element) => element !== gone);
  };
  return (
    <ul class="chips picked" aria-label="Selected elements">
      {picked.value.map((element) => (
        <li key={element} class="chip" title={element.text}>
          <MousePointerClick />
          <code>
            {element.tag} · {placeOf(element)}
          </code>
          <Button variant="quiet" icon={X} label={`Remove ${placeOf(element)}`} onClick={remove(element)} />
        </li>
      ))}
    </ul>
  );
}
