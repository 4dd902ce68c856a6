import { MousePointerClick, X } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { clip } from "../../protocol/words.ts";
import { Button } from "../components/button.tsx";
import type { SelectedElement } from "../preview/selected-element.ts";
import type { PaneProps } from "../project/project-store.ts";

const MAX_CODE_CHARACTERS = 160;

const placeOf = ({ place: { value } }: SelectedElement) => (value.line ? `${value.path}:${value.line}` : value.path);

/** The line's code finds it again when the file changes while the message waits in the queue. */
function describe(element: SelectedElement): string {
  const { code } = element.place.value;
  const what = `- ${JSON.stringify(placeOf(element))}: ${JSON.stringify(`<${element.tag}> ${element.text}`.trim())}`;
  return `${what}, ${code ? `from ${JSON.stringify(clip(code, MAX_CODE_CHARACTERS))}` : "whose line is not known"}`;
}

/** A message, and where the elements that it is about are now. Their words come from the app, so they are quoted. */
export async function withPicked(text: string, picked: SelectedElement[]): Promise<string> {
  await Promise.all(picked.map((element) => element.follow()));
  return picked.length > 0 ? `${text}\n\nSelected in Preview:\n${picked.map(describe).join("\n")}` : text;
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
