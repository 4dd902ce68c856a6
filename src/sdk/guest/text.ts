import { askHost, bytesOf, fromBase64, toBase64 } from "./channel.ts";

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text = ""): Uint8Array<ArrayBuffer> {
    return fromBase64(askHost("encodeText", String(text)));
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    const bytes = this.encode(text);
    const written = bytes.length <= target.length ? bytes.length : wholeCharacters(bytes.subarray(0, target.length));
    target.set(bytes.subarray(0, written));
    return { read: new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, written)).length, written };
  }
}

/** How many of these UTF-8 bytes come before an unfinished last character. */
function wholeCharacters(bytes: Uint8Array): number {
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back] ?? 0;
    if (byte < 0x80) break;
    if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? bytes.length - back : bytes.length;
  }
  return bytes.length;
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #unfinished = new Uint8Array();

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = label.toLowerCase().replace("utf8", "utf-8");
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  decode(source: AllowSharedBufferSource = new Uint8Array(), { stream = false } = {}): string {
    const { encoding: label, fatal, ignoreBOM } = this;
    const decode = (whole: AllowSharedBufferSource) =>
      askHost<string>("decodeText", { bytes: toBase64(whole), label, fatal, ignoreBOM });
    if (!stream && this.#unfinished.length === 0) return decode(source);
    const bytes = new Uint8Array(this.#unfinished.length + source.byteLength);
    bytes.set(this.#unfinished);
    bytes.set(bytesOf(source), this.#unfinished.length);
    const end = stream && this.encoding === "utf-8" ? wholeCharacters(bytes) : bytes.length;
    this.#unfinished = bytes.slice(end);
    return decode(bytes.subarray(0, end));
  }
}

export const atob = (text: string) => askHost<string>("atob", String(text));
export const btoa = (text: string) => askHost<string>("btoa", String(text));
