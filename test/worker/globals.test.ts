import { beforeAll, expect, it } from "vitest";
import { capsuleFiles } from "../support/capsules.ts";
import { previewOf, type Socket } from "../support/socket.ts";

// Each runs in the guest and in workerd, whose own APIs are the reference.
const CASES = {
  timers: async () => {
    const order = [];
    clearTimeout(setTimeout(() => order.push("cancelled"), 1));
    queueMicrotask(() => order.push("microtask"));
    await Promise.all([30, 5].map((ms) => new Promise((resolve) => setTimeout(() => resolve(order.push(ms)), ms))));
    return order;
  },
  url: () => {
    const url = new URL("../é b?x=1&x=2#top", "https://user@Example.com:443/a/b/");
    url.searchParams.append("q", "a b&ü");
    url.port = "8080";
    return [
      url.href,
      url.origin,
      url.searchParams.getAll("x"),
      URL.canParse("nope"),
      JSON.stringify(url),
      [...new URLSearchParams("b=%E2%9C%93&a=+")],
    ];
  },
  blobs: async () => {
    const file = new File(["é", new Uint8Array([255]), new Blob(["!"])], "a b.bin", { type: "Image/PNG" });
    const blob = await new Response(file).blob();
    const reply = Response.json({ a: 1 }, { status: 201 });
    return [
      file.name,
      blob.type,
      [...(await blob.bytes())],
      await file.slice(0, 2).text(),
      reply.headers.get("content-type"),
      await reply.json(),
    ];
  },
  text: () => {
    const bytes = new TextEncoder().encode("é✓😀\ud800");
    return [[...bytes], new TextDecoder().decode(bytes.subarray(1)), btoa("\xff\x00a"), atob(" /wBh ")];
  },
  clone: () => {
    const value = { at: new Date(5), map: new Map([[1, new Set([2])]]), bytes: new Uint8Array([1]), self: null };
    value.self = value;
    const copy = structuredClone(value);
    return [copy !== value, copy.self === copy, copy.at.getTime(), [...copy.map.get(1)], copy.bytes[0]];
  },
  abort: async () => {
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, AbortSignal.timeout(5)]);
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    controller.abort();
    return [signal.reason.name, controller.signal.reason.name];
  },
  random: () => [crypto.randomUUID().length, new Set(crypto.getRandomValues(new Uint32Array(8))).size],
  digestAndHmac: async () => {
    const data = new TextEncoder().encode("payload");
    const key = await crypto.subtle.importKey("raw", data, { name: "HMAC", hash: "SHA-256" }, false, [
      "sign",
      "verify",
    ]);
    const signature = await crypto.subtle.sign("HMAC", key, data);
    const checks = [
      await crypto.subtle.verify("HMAC", key, signature, data),
      await crypto.subtle.verify("HMAC", key, signature, data.slice(1)),
    ];
    return [[...new Uint8Array(await crypto.subtle.digest("SHA-1", data))], [...new Uint8Array(signature)], checks];
  },
  aes: async () => {
    const key = await crypto.subtle.importKey("raw", new Uint8Array(32), "AES-GCM", true, ["encrypt", "decrypt"]);
    const mode = { name: "AES-GCM", iv: new Uint8Array(12), additionalData: new Uint8Array([7]) };
    const sealed = await crypto.subtle.encrypt(mode, key, new TextEncoder().encode("secret"));
    const made = await crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, true, ["decrypt"]);
    const wrong = await crypto.subtle.decrypt(mode, made, sealed).catch((error) => error.name);
    return [
      [...new Uint8Array(sealed)],
      new TextDecoder().decode(await crypto.subtle.decrypt(mode, key, sealed)),
      wrong,
    ];
  },
  intl: () => {
    const date = new Date(Date.UTC(2024, 2, 5, 23));
    return [
      (1234567.5).toLocaleString("de-DE"),
      new Intl.NumberFormat("en-IN", { style: "currency", currency: "INR" }).format(1e7),
      [1000, 2000].map(new Intl.NumberFormat("fr").format),
      date.toLocaleDateString("fr-FR", { dateStyle: "long", timeZone: "Asia/Tokyo" }),
      new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", month: "short" }).formatToParts(date),
      new Intl.RelativeTimeFormat("es", { numeric: "auto" }).format(-1, "day"),
      new Intl.ListFormat("en").format(["a", "b", "c"]),
      new Intl.PluralRules("ru").select(3),
      ["z", "ä", "a"].sort((a, b) => a.localeCompare(b, "sv")),
      ["b10", "b2"].sort(new Intl.Collator("en", { numeric: true }).compare),
      "i".toLocaleUpperCase("tr"),
    ];
  },
};

let socket: Socket;
beforeAll(async () => {
  const actions = Object.entries(CASES).map(([name, run]) => `${name}: action(${run})`);
  ({ socket } = await previewOf(capsuleFiles(`actions: { ${actions.join(",\n")} }`)));
});

it.each(Object.keys(CASES))("gives what workerd gives for %s", async (name) => {
  expect(await socket.action(name)).toEqual(await CASES[name]());
});
