import { expect, it } from "vitest";
import { locationSpansIn, withSpansWrapped } from "../../src/host/chunk-location.ts";
import { withVirtualLocation } from "../../src/host/virtual-location.ts";
import { AS_APP_SEES } from "../../src/protocol/frame.ts";

function run(code: string) {
  const location = { href: "real" };
  const window = { location };
  const owner = { location: { href: "virtual" } };
  function sees(value, assign) {
    if (value === location) return owner.location;
    if (assign) return Object.defineProperty({}, "href", { set: assign });
    return value === window ? owner : value;
  }
  return new Function("window", "location", AS_APP_SEES, `${code}\nreturn read();`)(window, location, sees);
}

const reading = (body: string) => `function read() { ${body}\n}`;

const asChunk = async (code: string) => withSpansWrapped(code, await locationSpansIn(code));

it.each([
  "return location.href",
  "return window.location.href",
  'return window["location"].href',
  "return window?.location?.href",
  "return(window).location.href",
  "return[window][0].location.href",
  "return (0, window).location.href",
  "const w = window\nw.location.href\nreturn w.location.href",
  "const { location: { href } = location } = {}; return href",
  "const { href } = location; return href",
  "const { location: here } = window; return here.href",
  "const { location: { href } } = window; return href",
  'const { href } = location\nlocation = "elsewhere"; return location.href === "elsewhere" && href',
  "return { location }.location.href",
  "return new String(location.href).valueOf()",
  "return new String(window.location.href).valueOf()",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: This is the source of a template.
  "return `${location.href}`",
])("gives the app's own address to: %s", (body) => {
  expect(run(withVirtualLocation(reading(body)))).toBe("virtual");
});

it.each([
  "let location = 1; location++; location += 2; return location",
  "let location, other; other = location = 1; location = location + other; return[location = [location], other]",
  "const { location: place, ...rest } = { location: 1, n: 2 }; return [place, rest]",
  "const row = { location: 1 }; row.location++; row.location += 2; return row.location",
  "const row = { location: 1 }; delete row.location; return row",
  "const row = { n: 1, location() { return this.n } }; return row.location()",
  "let location; for (location of [1]); for (location in { a: 1 }); return location",
  "let location; ({ location } = { location: 1 }); [location] = [location + 1]; return location",
  "const row = {}; [row.location] = [1]; ({ a: row.location = 2 } = {}); return row",
  "const none = undefined; return [none?.a.location, none?.().location, none?.location.a]",
  "const kit = { location: class { n = 1 } }; const location = kit; return [new kit.location().n, new location.location().n]",
  "class A { get location() { return 1 } } class B extends A { n() { return super.location } } return new B().n()",
  "class A { #location = 1; location = 2; n() { return this.#location + this.location } } return new A().n()",
  'location: for (;;) break location; return ["location.href", /location/.source] // location',
  "const location = { location: { location: 1 } }; return location.location.location",
  "return (({ location = 1 }) => location)({})",
  "const f = (a, location = 2) => (location) => location; return [f()(1), [1].map(location => location), ((...location) => location.length)(1)]",
  "let a, location = 1; a = location += 1; a = location\n++a; const o = { a: { location: 2 } }; return [a, o.a?.location, o?.a.location]",
  "function location() { return this === undefined || 1 } const a = location(); return[a, location.name]",
])("leaves an app's or a package's own `location` as it is in: %s", async (body) => {
  const code = reading(body);
  for (const rewritten of [withVirtualLocation(code), await asChunk(code)]) {
    expect(run(rewritten)).toEqual(run(code));
    expect(rewritten.split("\n")).toHaveLength(code.split("\n").length);
  }
});

it.each([
  "return location.href",
  "return window.location.href",
  "return window?.location?.href",
  "const { href } = location; return href",
  "const { href } = window.location; return href",
  "const a = { w: window }; return a.w.location.href",
  "const a = { w: window, get() { return this.w.location } }; return a.get().href",
  "const here = undefined || location; return here.href",
  "return new String(window.location.href).valueOf()",
  "const half = 4 / 2, quote = /['\"]/; return half / 2 && location.href",
])("gives a package the app's own address in: %s", async (body) => {
  expect(run(await asChunk(reading(body)))).toBe("virtual");
});
