import { askHost, bytesOf, callHost, fromBase64, isBytes, toBase64 } from "./channel.ts";
import { DOMException } from "./dom-exception.ts";

interface Parameters {
  name: string;
  hash?: string | { name: string };
  length?: number;
}
type Identifier = string | Parameters;

const SUPPORTED = ["HMAC", "AES-GCM", "AES-CBC", "PBKDF2", "HKDF"];
const material = new WeakMap<CryptoKey, Uint8Array<ArrayBuffer>>();

const parametersOf = (algorithm: Identifier): Parameters =>
  typeof algorithm === "string" ? { name: algorithm } : algorithm;

function unsupported(what: string): never {
  throw new DOMException(
    `crypto.subtle has raw and jwk keys for ${SUPPORTED.join(", ")}, not ${what}`,
    "NotSupportedError",
  );
}

export class CryptoKey {
  readonly type = "secret";
  readonly algorithm: Parameters;
  readonly extractable: boolean;
  readonly usages: string[];

  constructor(raw: Uint8Array<ArrayBuffer>, algorithm: Identifier, extractable: boolean, usages: string[]) {
    const { name, hash } = parametersOf(algorithm);
    if (!SUPPORTED.includes(name.toUpperCase())) unsupported(name);
    this.algorithm = { name: name.toUpperCase(), length: raw.length * 8, ...(hash && { hash: parametersOf(hash) }) };
    this.extractable = extractable;
    this.usages = usages;
    material.set(this, raw);
  }
}

const rawOf = (key: CryptoKey) => material.get(key) ?? unsupported("this kind of key");

const encoded = (values: object) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, isBytes(value) ? toBase64(value) : value]));

function ask<T>(op: string, algorithm: Identifier, key: CryptoKey | undefined, inputs: object, usage = op): Promise<T> {
  if (key && !key.usages.includes(usage)) throw new DOMException(`This key may not ${usage}`, "InvalidAccessError");
  const sent = key && { algorithm: key.algorithm, raw: toBase64(rawOf(key)) };
  return callHost("subtle", { op, algorithm: encoded(parametersOf(algorithm)), key: sent, ...encoded(inputs) });
}

const bufferOf = async (base64: Promise<string>) => fromBase64(await base64).buffer;
const randomBytes = (count: number) => fromBase64(askHost("randomBytes", count));

const transform = (op: string) => async (algorithm: Identifier, key: CryptoKey, data: BufferSource) =>
  bufferOf(ask(op, algorithm, key, { data: bytesOf(data) }));

function keyBits(algorithm: Identifier): number {
  const { length, hash = "SHA-256" } = parametersOf(algorithm);
  return length ?? (/384|512/.test(parametersOf(hash).name) ? 1024 : 512);
}

const subtle = {
  digest: async (algorithm: Identifier, data: BufferSource) =>
    bufferOf(ask("digest", algorithm, undefined, { data: bytesOf(data) })),
  sign: transform("sign"),
  encrypt: transform("encrypt"),
  decrypt: transform("decrypt"),
  verify: async (algorithm: Identifier, key: CryptoKey, signature: BufferSource, data: BufferSource) =>
    ask<boolean>("verify", algorithm, key, { signature: bytesOf(signature), data: bytesOf(data) }),
  deriveBits: async (algorithm: Identifier, key: CryptoKey, length: number) =>
    bufferOf(ask("deriveBits", algorithm, key, { length })),
  async deriveKey(algorithm: Identifier, key: CryptoKey, derived: Identifier, extractable: boolean, usages: string[]) {
    const bits = await ask<string>("deriveBits", algorithm, key, { length: keyBits(derived) }, "deriveKey");
    return new CryptoKey(fromBase64(bits), derived, extractable, usages);
  },
  generateKey: async (algorithm: Identifier, extractable: boolean, usages: string[]) =>
    new CryptoKey(randomBytes(keyBits(algorithm) / 8), algorithm, extractable, usages),
  async importKey(
    format: string,
    data: BufferSource | { k: string },
    algorithm: Identifier,
    extractable: boolean,
    usages: string[],
  ) {
    if (format !== "raw" && format !== "jwk") unsupported(format);
    return new CryptoKey(isBytes(data) ? bytesOf(data) : fromBase64(data.k), algorithm, extractable, usages);
  },
  async exportKey(format: string, key: CryptoKey) {
    if (!key.extractable) throw new DOMException("This key is not extractable", "InvalidAccessError");
    if (format === "raw") return rawOf(key).slice().buffer;
    const k = toBase64(rawOf(key)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
    return format === "jwk" ? { kty: "oct", k, ext: true, key_ops: key.usages } : unsupported(format);
  },
};

export const crypto = {
  subtle,
  randomUUID: () => askHost<string>("randomUUID"),
  getRandomValues<View extends ArrayBufferView>(view: View): View {
    new Uint8Array(view.buffer, view.byteOffset, view.byteLength).set(randomBytes(view.byteLength));
    return view;
  },
};
