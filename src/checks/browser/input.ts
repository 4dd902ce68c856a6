// The mouse and the keyboard, as the browser gets them from a person.
import { ApiError } from "../../protocol/errors.ts";
import { KEY_CODES } from "../../protocol/keys.ts";
import type { Point } from "../../protocol/real-page.ts";
import type { DevtoolsSession } from "./devtools.ts";

const SHIFT = 8;
const MODIFIERS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: SHIFT };
const ALIASES = new Map([
  ["Space", " "],
  ["\n", "Enter"],
  ["Ctrl", "Control"],
  ["ControlOrMeta", "Control"],
]);

function keyOf(name: string) {
  const key = ALIASES.get(name) ?? name.replace(/^(?:Key|Digit)(?=.$)/, "");
  if (Object.hasOwn(KEY_CODES, key))
    return {
      key,
      code: key in MODIFIERS ? `${key}Left` : key,
      windowsVirtualKeyCode: KEY_CODES[key],
      text: key === "Enter" ? "\r" : undefined,
    };
  if ([...key].length !== 1)
    throw new ApiError("bad_request", `"${name}" is not a key. Use one such as Enter, Tab or a`);
  const upper = key.toUpperCase();
  const code = key === " " ? "Space" : /^[A-Z]$/.test(upper) ? `Key${upper}` : /^\d$/.test(key) ? `Digit${key}` : "";
  return { key, code, windowsVirtualKeyCode: code ? upper.charCodeAt(0) : 0, text: key };
}

/** `combination` is a key's name, after any modifiers: `Enter`, `Shift+Enter`, `a`. */
export async function press({ send }: DevtoolsSession, combination: string): Promise<void> {
  const keys = combination.split(/\+(?=.)/).map(keyOf);
  let modifiers = 0;
  for (const { text, ...key } of keys) {
    modifiers |= MODIFIERS[key.key] ?? 0;
    const typed = modifiers & ~SHIFT ? undefined : text;
    await send("Input.dispatchKeyEvent", { type: typed ? "keyDown" : "rawKeyDown", ...key, text: typed, modifiers });
  }
  for (const { text: _, ...key } of keys.toReversed()) {
    modifiers &= ~(MODIFIERS[key.key] ?? 0);
    await send("Input.dispatchKeyEvent", { type: "keyUp", ...key, modifiers });
  }
}

export const moveMouse = ({ send }: DevtoolsSession, point: Point, isHeld = false): Promise<void> =>
  send("Input.dispatchMouseEvent", { type: "mouseMoved", ...point, ...(isHeld && { button: "left", buttons: 1 }) });

export const setButton = ({ send }: DevtoolsSession, point: Point, isDown: boolean, clickCount = 1): Promise<void> =>
  send("Input.dispatchMouseEvent", {
    type: isDown ? "mousePressed" : "mouseReleased",
    ...point,
    button: "left",
    buttons: Number(isDown),
    clickCount,
  });

export async function click(session: DevtoolsSession, point: Point, count = 1): Promise<void> {
  await Promise.all([moveMouse(session, point), setButton(session, point, true, count)]);
  await setButton(session, point, false, count);
}
