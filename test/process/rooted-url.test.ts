import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { rootedUrlClass } from "../../src/sdk/web/rooted-url.ts";

const RUNS = { seed: 13, numRuns: 3000 };
const PARTS = ["href", "origin", "host", "pathname", "search", "hash", "protocol", "username"] as const;

const joined = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((all) => all.join(""));
const PIECES = ["/", "/", "x", "é", ".", "..", "%2e", "\\", "?q=/", "#h", " ", "\t", "/a/shop", "%"];
const route = joined(...PIECES.filter((piece) => !/[.%]/.test(piece)));
const reference = fc
  .tuple(
    fc.constantFrom("", "", "", "\u0001", "https:", "http:", "mailto:", "//other.test", "https://other.test"),
    joined(...PIECES),
  )
  .map((halves) => halves.join(""));

describe.each(["https://builder.test", "http://localhost:8787"])("under %s/a/shop/", (origin) => {
  const { host, hostname, port } = new URL(origin);
  const Rooted = rootedUrlClass(URL, () => `${origin}/a/shop/`);
  const partsOf = (url: URL | null) => url && Object.fromEntries(PARTS.map((part) => [part, url[part]]));

  /** What the plain class gives for an app at the root of the host, with the app's path after each mention of that. */
  function moved(url: URL | null) {
    if (url?.host !== host) return partsOf(url);
    const [href, origin] = [url.href, url.origin].map((text) => text.replace(host, `${host}/a/shop`));
    return { ...partsOf(url), href, origin, host: `${host}/a/shop` };
  }

  it("resolves a reference as the plain class does at the root of a host", () => {
    const property = fc.property(route, reference, (from, to) => {
      const expected = moved(URL.parse(to, `${origin}/${from}`));
      expect(partsOf(Rooted.parse(to, `${origin}/a/shop/${from}`))).toEqual(expected);
    });
    return fc.assert(property, RUNS);
  });

  it("changes a part as the plain class does", () => {
    const change = fc.oneof(
      fc.tuple(fc.constantFrom("pathname", "search", "hash"), joined(...PIECES)),
      fc.tuple(fc.constantFrom("host", "hostname"), fc.constantFrom("other.test", hostname, "", "a b")),
      fc.tuple(fc.constant("port"), fc.constantFrom(port, "9", "none")),
    );
    const property = fc.property(route, change, (from, [part, value]) => {
      const [plain, rooted] = [new URL(`${origin}/${from}`), new Rooted(`${origin}/a/shop/${from}`)];
      for (const url of [plain, rooted]) url[part] = value;
      expect(partsOf(rooted)).toEqual(moved(plain));
    });
    return fc.assert(property, RUNS);
  });

  it("leaves alone the URLs of other sites, of other apps and of the builder", () => {
    const base = fc.constantFrom("https://other.test/a/shop/", `${origin}/a/shopping/`, `${origin}/v1/`);
    const property = fc.property(base, reference, (from, to) => {
      const plain = URL.parse(to, from);
      fc.pre(!plain?.href.startsWith(`${origin}/a/shop`) || plain.href.startsWith(from));
      expect(partsOf(Rooted.parse(to, from))).toEqual(partsOf(plain));
    });
    return fc.assert(property, RUNS);
  });

  it("makes addresses of the app from its origin and its host", () => {
    const own = new Rooted(`${origin}/a/shop`);
    const other = Object.assign(new Rooted(`${own.protocol}//other.test/join?x`), { host: own.host });
    const made = [own, new Rooted(`${own.origin}?x`), new Rooted("/join", own.origin), other, new Rooted(own, own)];
    expect(made.map(String)).toEqual(["", "?x", "join", "join?x", ""].map((rest) => `${origin}/a/shop/${rest}`));
    expect(new Rooted(`webcal://${own.host}/feed`)).toMatchObject({ origin: "null", pathname: "/feed" });
  });
});

it.each([undefined, "https://shop.test/"])("is the plain class when the root is %s", (root) => {
  const Rooted = rootedUrlClass(URL, () => root);
  const property = fc.property(reference, (to) => {
    const [rooted, plain] = [Rooted, URL].map((Class) => Class.parse(to, "https://shop.test/a/shop/"));
    expect(PARTS.map((part) => rooted?.[part])).toEqual(PARTS.map((part) => plain?.[part]));
  });
  return fc.assert(property, RUNS);
});
