// Keeps what a visitor does in a rendered page, until the app is there to be told.

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export type Deed = { target: Element } & (
  | { kind: "click" | "dblclick"; init: MouseEventInit }
  | { kind: "key"; init: KeyboardEventInit }
  | { kind: "submit" | "change" }
  | { kind: "tick"; isTicked: boolean }
  | { kind: "choose"; values: string[] }
  | { kind: "files"; files: FileList | null }
  /** `after` is the text to which they only added, if they did. */
  | { kind: "type"; value: string; after?: string }
);

export interface EarlyInput {
  deeds: Deed[];
  /** Resolves once no press and no composition is under way, since a change of the page would break it off. */
  calm(): Promise<void>;
  stop(): void;
  /** For when the app cannot start. Links then lead to the server's pages, and forms are still not sent. */
  giveUp(): void;
}

const MAX_DEEDS = 500;
const MAX_PRESS_MS = 3000;

export const isTickable = (element: unknown): element is HTMLInputElement =>
  element instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(element.type);

export function keepEarlyInput(): EarlyInput {
  const deeds: Deed[] = [];
  const listening = new AbortController();
  let [isBusy, onCalm] = [false, () => {}];
  let appendsTo: string | undefined;

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    hear: (event: WindowEventMap[Type], target: Element) => Deed | undefined,
  ): void {
    const listener = (event: WindowEventMap[Type]) => {
      const { target } = event;
      const deed = target instanceof Element && target.closest("#app") ? hear(event, target) : undefined;
      if (deed && deeds.length < MAX_DEEDS) deeds.push(deed);
    };
    addEventListener(type, listener, { capture: true, signal: listening.signal });
  }

  for (const kind of ["click", "dblclick"] as const) {
    on(kind, (event, target) => {
      const { ctrlKey, metaKey, shiftKey, altKey, clientX, clientY, detail } = event;
      if (isTickable(target)) return kind === "click" ? { kind: "tick", target, isTicked: target.checked } : undefined;
      const control = target.closest("a[href],button,label,select,textarea,input,video,audio");
      const opensElsewhere =
        control instanceof HTMLAnchorElement &&
        control.protocol !== "javascript:" &&
        (ctrlKey || metaKey || shiftKey || altKey || control.target === "_blank" || control.origin !== location.origin);
      if (opensElsewhere || control?.matches(":not(a,button,[type=submit],[type=button],[type=reset],[type=image])"))
        return undefined;
      event.preventDefault();
      // An icon inside a button looks like any other.
      return {
        kind,
        target: control ?? target.closest("summary,[role=button],[role=tab]") ?? target,
        init: { ctrlKey, metaKey, shiftKey, altKey, clientX, clientY, detail },
      };
    });
  }
  on("keydown", (event, target) => {
    const { key, code, ctrlKey, metaKey, shiftKey, altKey, isComposing } = event;
    if (isComposing || !/^(?:Enter|Escape)$/.test(key) || !target.matches("input,textarea")) return undefined;
    // It may be the app's way to send, so it is told before any line is added or any form is sent.
    if (key === "Enter") event.preventDefault();
    return { kind: "key", target, init: { key, code, ctrlKey, metaKey, shiftKey, altKey } };
  });
  on("submit", (event, target) => {
    event.preventDefault();
    return { kind: "submit", target };
  });
  on("beforeinput", (_, target) => {
    const { value, selectionStart } = target as HTMLInputElement;
    appendsTo = selectionStart === value?.length ? value : undefined;
    return undefined;
  });
  on("input", (_, target) => {
    if (target instanceof HTMLSelectElement)
      return { kind: "choose", target, values: Array.from(target.selectedOptions, ({ value }) => value) };
    if (isTickable(target) || !target.matches("input,textarea")) return undefined;
    const { type, files, value } = target as HTMLInputElement;
    if (type === "file") return { kind: "files", target, files };
    const last = deeds.at(-1);
    const goesOn = last?.kind === "type" && last.target === target;
    if (goesOn) deeds.pop();
    const after = goesOn ? last.after : appendsTo;
    appendsTo = undefined;
    return { kind: "type", target, value, after: after && value.startsWith(after) ? after : undefined };
  });
  on("change", (_, target) =>
    isTickable(target) || target instanceof HTMLSelectElement ? undefined : { kind: "change", target },
  );

  for (const type of ["pointerdown", "compositionstart", "pointerup", "pointercancel", "compositionend"]) {
    const hear = () => {
      isBusy = /down|start/.test(type);
      // A click follows the end of its press.
      if (!isBusy) setTimeout(() => onCalm());
    };
    addEventListener(type, hear, { capture: true, signal: listening.signal });
  }
  const calm = () =>
    new Promise<void>((resolve) => {
      onCalm = resolve;
      if (isBusy) setTimeout(resolve, MAX_PRESS_MS);
      else resolve();
    });
  function giveUp(): void {
    listening.abort();
    addEventListener("submit", (event) => event.preventDefault());
  }
  return { deeds, calm, stop: () => listening.abort(), giveUp };
}
