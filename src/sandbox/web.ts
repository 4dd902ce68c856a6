import { LRUCache } from "lru-cache";
import * as z from "zod";
import { LIBRARY_CODE } from "../generated/guest.ts";
import { INTL_METHODS, URL_PARTS } from "../protocol/guest.ts";
import { checkPairs, fewEnough, type HostFunctions, hostFunction } from "./host-function.ts";

const MAX_RANDOM_BYTES = 65_536;

const IntlCall = z.object({
  kind: z.enum(Object.keys(INTL_METHODS) as (keyof typeof INTL_METHODS)[]),
  /** Locales and options. */
  setup: z.array(z.unknown()),
  method: z.string(),
  args: z.array(z.unknown()),
});

/** Making a formatter costs far more than using one, and a formatter holds nothing of its caller's. */
const formatters = new LRUCache<string, object>({ max: 50 });

/** JSON has no NaN, Infinity or bigint, so numbers travel as text. */
const Numeric = z.object({ number: z.string(), big: z.boolean() });
function revive(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value ?? undefined;
  const numeric = Numeric.safeParse(value).data;
  return numeric ? (numeric.big ? BigInt(numeric.number) : Number(numeric.number)) : value;
}

function callIntl({ kind, setup, method, args }: z.infer<typeof IntlCall>): unknown {
  const methods: readonly string[] = INTL_METHODS[kind];
  const invoke = (target: object) => Reflect.apply(Reflect.get(target, method), target, args.map(revive));
  if (method !== "resolvedOptions" && !methods.includes(method)) throw new TypeError(`Intl.${kind} has no ${method}`);
  if (kind === "Date") return invoke(new Date(Number(setup[0])));
  if (kind === "String") return invoke(Object(String(setup[0])));
  if (kind === "Intl") return invoke(Intl);
  const key = JSON.stringify([kind, setup]);
  const formatter: object = formatters.get(key) ?? Reflect.construct(Intl[kind], setup.map(revive));
  if (key.length < 1000) formatters.set(key, formatter);
  const result = invoke(formatter);
  if (method !== "segment") return result;
  // Each segment repeats its whole input.
  return fewEnough(Iterator.from(result as Intl.Segments).map((part) => ({ ...part, input: undefined })));
}

/** In milliseconds. */
export function intlCostOf(argument: unknown, length: number): number {
  const { kind, setup, method, args } = Object(argument);
  if (kind === "String") return 0.005 + length / 50_000;
  const makesFormatter = kind === "Date" ? args?.[1] != null : !formatters.has(JSON.stringify([kind, setup]));
  const making = !makesFormatter ? 0 : /^Date/.test(String(kind)) ? 0.15 : 0.05;
  // Some of ICU's work grows with the square of its input. In a comparison, that is only the sorting of heaped accents.
  if (method === "compare" && !makesFormatter) {
    const accents = length < 1000 ? 0 : length - JSON.stringify(argument).replace(/\p{M}{8,}/gu, "").length;
    return 0.005 + length / 200_000 + (accents / 30_000) ** 2;
  }
  return 0.005 + making + length / (method === "segment" ? 1000 : 20_000) + (length / 30_000) ** 2;
}

const Pairs = z.array(z.tuple([z.string(), z.string()]));

/** What a guest's web APIs ask of the host, which has ICU and the standard parsers. Each is pure and synchronous. */
export const WEB_FUNCTIONS: HostFunctions = {
  library: hostFunction(z.enum(Object.keys(LIBRARY_CODE)), (name) => LIBRARY_CODE[name]),
  url: hostFunction(
    z.object({
      url: z.string(),
      base: z.string().optional(),
      set: z.tuple([z.enum(URL_PARTS), z.string()]).optional(),
    }),
    ({ url, base, set }) => {
      const parsed = URL.parse(url, base);
      if (!parsed) throw new TypeError(`Invalid URL: ${url.slice(0, 200)}`);
      if (set) Reflect.set(parsed, ...set);
      return Object.fromEntries(URL_PARTS.map((part) => [part, parsed[part]]));
    },
  ),
  parseQuery: hostFunction(z.string(), (query) => {
    checkPairs(query);
    return [...new URLSearchParams(query)];
  }),
  formatQuery: hostFunction(Pairs, (pairs) => new URLSearchParams(pairs).toString()),
  encodeText: hostFunction(z.string(), (text) => Buffer.from(text).toString("base64")),
  decodeText: hostFunction(
    z.object({ bytes: z.string(), label: z.string(), fatal: z.boolean(), ignoreBOM: z.boolean() }),
    ({ bytes, label, ...options }) => new TextDecoder(label, options).decode(Buffer.from(bytes, "base64")),
  ),
  atob: hostFunction(z.string(), (text) => atob(text)),
  btoa: hostFunction(z.string(), (text) => btoa(text)),
  randomBytes: hostFunction(z.int().min(0).max(MAX_RANDOM_BYTES), (count) =>
    crypto.getRandomValues(Buffer.alloc(count)).toString("base64"),
  ),
  randomUUID: () => crypto.randomUUID(),
  intl: hostFunction(IntlCall, callIntl),
};
