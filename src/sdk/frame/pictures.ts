import type { Addresses } from "./addresses.ts";
import { listen, tell } from "./holder.ts";

/** Past this many, pictures load as they would without the cache, so that memory has a bound. */
const MAX_PICTURES = 500;
const LAZY_MARGIN = "1000px";

/** Has the app's own pictures come through the trusted page, since a browser caches nothing for an opaque origin. */
export function installPictures(addresses: Addresses): void {
  const { prototype } = HTMLImageElement;
  const real = Object.getOwnPropertyDescriptors(prototype);
  const urls = new Map<string, PromiseWithResolvers<string> & { ready?: string }>();
  const wanted = new WeakMap<HTMLImageElement, { path: string; arrival?: Promise<void>; shown?: string }>();
  const show = (image: HTMLImageElement, url: string) => real.src.set?.call(image, url);

  listen((message) => {
    const entry = message.type === "picture" && urls.get(message.path);
    if (!entry) return;
    entry.ready = message.blob ? URL.createObjectURL(message.blob) : addresses.urlOf(message.path);
    entry.resolve(entry.ready);
  });

  function urlOf(path: string): Promise<string> {
    const entry = urls.get(path) ?? Promise.withResolvers<string>();
    if (!urls.has(path)) tell({ type: "picture", path });
    urls.set(path, entry);
    return entry.promise;
  }

  const nearView = (image: HTMLImageElement) =>
    new Promise<void>((resolve) => {
      const observer = new IntersectionObserver(
        (entries) => entries.some(({ isIntersecting }) => isIntersecting) && resolve(observer.disconnect()),
        { root: document, rootMargin: LAZY_MARGIN },
      );
      observer.observe(image);
    });

  function set(this: HTMLImageElement, source: string): void {
    const path = addresses.pathOf(source);
    wanted.delete(this);
    if (!path || !addresses.isPublic(path) || (!urls.has(path) && urls.size >= MAX_PICTURES)) {
      show(this, source);
      return;
    }
    const own: NonNullable<ReturnType<typeof wanted.get>> = { path, shown: urls.get(path)?.ready };
    wanted.set(this, own);
    if (own.shown) show(this, own.shown);
    // `loading` may be set after `src`.
    else
      own.arrival = Promise.resolve().then(async () => {
        if (this.loading === "lazy") await nearView(this);
        own.shown = await urlOf(path);
        if (wanted.get(this) === own) show(this, own.shown);
      });
  }

  Object.defineProperties(prototype, {
    src: {
      set,
      get(this: HTMLImageElement) {
        const [own, source] = [wanted.get(this), real.src.get?.call(this)];
        return own && (own.shown ?? source) === source ? addresses.urlOf(own.path) : source;
      },
    },
    complete: {
      get(this: HTMLImageElement) {
        return (!wanted.has(this) || wanted.get(this)?.shown !== undefined) && real.complete.get?.call(this);
      },
    },
    decode: {
      async value(this: HTMLImageElement) {
        await wanted.get(this)?.arrival;
        return real.decode.value?.call(this);
      },
    },
  });
}
