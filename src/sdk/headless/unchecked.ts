// What only a browser can do. Using it does nothing and never throws, and is reported as unchecked.
import { extend } from "./document.ts";
import { noteUnchecked } from "./journal.ts";

/** Can be called, built, read and written at any depth. As a number it is 0, and as a promise it never settles. */
const inert: object = new Proxy(Object.bind(null), {
  get: (_, name) =>
    name === Symbol.toPrimitive
      ? () => 0
      : name === Symbol.iterator
        ? () => [].values()
        : name === "prototype"
          ? Object.prototype
          : inert,
  set: () => true,
  apply: () => inert,
  construct: () => inert,
});

/** Can be piped through, and never gives anything. */
function InertStream(): TransformStream {
  return new TransformStream({ start: () => new Promise(() => {}) });
}

const GLOBALS = {
  canvas: "OffscreenCanvas Path2D ImageData createImageBitmap DOMMatrix",
  layout: "ResizeObserver IntersectionObserver getSelection visualViewport screen CSS DOMRect",
  "sound and video": "Audio AudioContext webkitAudioContext MediaRecorder speechSynthesis SpeechSynthesisUtterance",
  files: "FileReader XMLSerializer DataTransfer ClipboardItem",
  "the network": "WebSocket EventSource XMLHttpRequest RTCPeerConnection",
  "browser services":
    "indexedDB caches Worker Notification BroadcastChannel MessageChannel print requestIdleCallback cancelIdleCallback postMessage WebAssembly",
};

const ELEMENT_METHODS = {
  canvas: "getContext toDataURL toBlob",
  layout: "getClientRects getAnimations requestFullscreen requestPointerLock showPicker getBBox getTotalLength",
  "sound and video": "play pause load",
};

const WITHOUT_EFFECT = "scroll scrollTo scrollBy scrollIntoView setPointerCapture releasePointerCapture";
const MEASURES = "clientWidth clientHeight scrollWidth scrollHeight offsetWidth offsetHeight offsetTop offsetLeft";

function offer(target: object, feature: string, names: string, value: unknown): void {
  for (const name of names.split(" ")) {
    Object.defineProperty(target, name, {
      configurable: true,
      get() {
        noteUnchecked(feature);
        return value;
      },
      set() {},
    });
  }
}

export function installUnchecked(navigator: object): void {
  for (const [feature, names] of Object.entries(GLOBALS)) offer(globalThis, feature, names, inert);
  offer(globalThis, "streams", "CompressionStream DecompressionStream", InertStream);
  offer(
    navigator,
    "browser services",
    "geolocation mediaDevices serviceWorker share vibrate permissions wakeLock sendBeacon storage",
    inert,
  );
  offer(
    document,
    "layout",
    "fonts getSelection elementFromPoint elementsFromPoint createRange startViewTransition execCommand exitFullscreen",
    inert,
  );
  for (const { prototype } of [Element, HTMLElement, HTMLCanvasElement]) {
    for (const [feature, names] of Object.entries(ELEMENT_METHODS)) offer(prototype, feature, names, inert);
    offer(prototype, "layout", MEASURES, 0);
    offer(prototype, "layout", "getBoundingClientRect", () => ({
      x: 0,
      y: 0,
      top: 0,
      left: 0,
      right: 0,
      bottom: 0,
      width: 0,
      height: 0,
    }));
  }
  // Not on `Element`, where libraries look for it. Then they animate with timers, and come to an end.
  for (const { prototype } of [HTMLElement, SVGElement]) offer(prototype, "layout", "animate", inert);
  const nothing = Object.fromEntries(WITHOUT_EFFECT.split(" ").map((name) => [name, () => {}]));
  extend(Element.prototype, { ...nothing, scrollTop: 0, scrollLeft: 0 });
  const { scroll, scrollTo, scrollBy } = nothing;
  Object.assign(globalThis, {
    scroll,
    scrollTo,
    scrollBy,
    scrollX: 0,
    scrollY: 0,
    innerWidth: 1280,
    innerHeight: 800,
    devicePixelRatio: 1,
  });
}
