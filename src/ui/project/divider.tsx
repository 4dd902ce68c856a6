import { stored } from "../lib/stored.ts";

const MIN_PIXELS = 320;
const MAX_PIXELS = 760;
const STEPS: Record<string, number> = { ArrowLeft: -24, ArrowRight: 24 };

const chatWidth = stored("chat-width", 440);

chatWidth.subscribe((width) => document.documentElement.style.setProperty("--chat-width", `${width}px`));

function resize(width: number) {
  chatWidth.value = Math.round(Math.min(MAX_PIXELS, Math.max(MIN_PIXELS, width)));
}

/** The draggable edge of the chat. */
export const Divider = () => (
  <hr
    class="divider"
    tabIndex={0}
    aria-label="Chat width"
    aria-orientation="vertical"
    aria-valuemin={MIN_PIXELS}
    aria-valuemax={MAX_PIXELS}
    aria-valuenow={chatWidth.value}
    onKeyDown={({ key }) => resize(chatWidth.value + (STEPS[key] ?? 0))}
    onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
    onPointerMove={({ currentTarget, pointerId, clientX }) => {
      if (currentTarget.hasPointerCapture(pointerId)) resize(clientX);
    }}
  />
);
