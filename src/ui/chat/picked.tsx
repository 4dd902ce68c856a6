import type { Signal } from "@preact/signals";
import { MousePointerClick, X } from "lucide-preact";
import type { PickedElement } from "../../protocol/preview-messages.ts";
import { Button } from "../components/button.tsx";

const placeOf = ({ path, line }: PickedElement) => `${path}:${line}`;

/** A message, and the elements that it is about. Their words come from the app, so they are quoted. */
export function withPicked(text: string, picked: PickedElement[]): string {
  const lines = picked.map(
    (element) => `- ${JSON.stringify(placeOf(element))}: ${JSON.stringify(`<${element.tag}> ${element.text}`.trim())}`,
  );
  return lines.length > 0 ? `${text}\n\nSelected in Preview:\n${lines.join("\n")}` : text;
}

export function PickedChips({ picked }: { picked: Signal<PickedElement[]> }) {
  if (picked.value.length === 0) return null;
  const remove = (gone: PickedElement) => () => {
    picked.value = picked.value.filter((element) => element !== gone);
  };
  return (
    <ul class="chips picked" aria-label="Selected elements">
      {picked.value.map((element) => (
        <li key={placeOf(element)} class="chip" title={element.text}>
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
