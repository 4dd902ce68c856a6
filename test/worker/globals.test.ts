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
  events: async () => {
    const seen = [];
    const [target, controller] = [new (class extends EventTarget {})(), new AbortController()];
    target.addEventListener("a", (event) => void seen.push(`once ${event.detail}`), { once: true });
    target.addEventListener("a", () => void seen.push("until aborted"), { signal: controller.signal });
    target.addEventListener("a", { handleEvent: (event) => event.preventDefault() });
    controller.signal.onabort = (event) => void seen.push(event.type);
    const aborted = new Promise((resolve) => controller.signal.addEventListener("abort", resolve));
    seen.push(target.dispatchEvent(new CustomEvent("a", { detail: 1, cancelable: true })));
    controller.abort("why");
    target.dispatchEvent(new Event("a"));
    const { signal } = new Request("https://example.com/");
    return [seen, (await aborted).target.reason, signal instanceof EventTarget, signal.aborted];
  },
  forms: async () => {
    const form = new FormData();
    form.append("b", "é");
    form.append("file", new File([new Uint8Array([0, 255, 13, 10])], "a b.bin", { type: "image/png" }));
    form.append("b", 2);
    form.set("named", new Blob(["x"], { type: "text/plain" }), "x.txt");
    const sent = new Request("https://example.com/", { method: "POST", body: form });
    const fields = [];
    for (const [name, value] of await sent.clone().formData())
      fields.push(value instanceof File ? [name, value.name, value.type, [...(await value.bytes())]] : [name, value]);
    return [
      fields,
      sent.headers.get("content-type").split("=")[0],
      [...(await new Response(new URLSearchParams("a=1+2&a=%C3%A9")).formData())],
      await new Response(new Blob(["{}"])).formData().catch((error) => error.name),
    ];
  },
  streams: async () => {
    const written = [];
    const upper = new TransformStream({ transform: (text, controller) => controller.enqueue(text.toUpperCase()) });
    const halves = new ReadableStream({
      start(controller) {
        for (const half of ["a\ud83d", "\ude00é"]) controller.enqueue(half);
        controller.close();
      },
    });
    const response = new Response(halves.pipeThrough(new TextEncoderStream()));
    const twin = response.clone();
    await response.body
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(upper)
      .pipeTo(new WritableStream({ write: (text) => void written.push(text) }));
    const stopped = new ReadableStream().pipeTo(new WritableStream(), { signal: AbortSignal.abort("stop") });
    return [written.join(""), await twin.text(), await stopped.catch(String)];
  },
  bodies: async () => {
    const large = new Blob([new Uint8Array(1_000_000).fill(7), "end"]);
    let length = 0;
    for await (const chunk of large.stream()) length += chunk.length;
    const response = new Response("text");
    const used = [response.body instanceof ReadableStream, response.bodyUsed];
    const { value } = await response.body.getReader({ mode: "byob" }).read(new Uint8Array(2));
    const broken = new ReadableStream({ pull: (controller) => controller.error(new RangeError("broken")) });
    return [
      length,
      (await new Response(large.stream()).bytes()).slice(-4).join(),
      [...used, response.bodyUsed, [...value]],
      await response.text().catch((error) => error.name),
      await new Response(broken).text().catch(String),
      await new Response(new Blob().stream()).text(),
      [new Response().body, new Response(null, { status: 204 }).body],
    ];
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

it("loads a library only for a handler that uses it", async () => {
  const { socket } = await previewOf(
    capsuleFiles(
      `actions: { loads: action(async () => {
        const response = new Response(await new Request("https://example.com/", { method: "POST", body: "1" }).blob());
        await fetch("data:,").catch(() => response.clone().json());
        const before = [...loads];
        return [before, await new Response(response.body).text(), loads];
      }) }`,
      {},
      `const loads: string[] = [];
      const world = Object(globalThis), send = world.__send;
      world.__send = (name, json, id) => (name === "library" && loads.push(JSON.parse(json)), send(name, json, id));`,
    ),
  );
  expect(await socket.action("loads")).toEqual([[], "1", ["streams"]]);
});

it("lets a body be read twice, as it was released, and fails a call whose listener throws", async () => {
  const { socket } = await previewOf(
    capsuleFiles(`actions: {
      twice: action(async () => {
        const response = Response.json([1]);
        return [await response.text(), response.body !== null, await response.json(), await response.clone().json()];
      }),
      throws: action(() => {
        const controller = new AbortController();
        controller.signal.addEventListener("abort", () => { throw new Error("In a listener"); });
        controller.abort();
      }),
    }`),
  );
  expect(await socket.action("twice")).toEqual(["[1]", true, [1], [1]]);
  await expect(socket.action("throws")).rejects.toThrow("In a listener");
});
