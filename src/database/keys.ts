import type { FieldValue } from "../protocol/field-types.ts";

// An index key is a row's values as bytes that sort as the values do. This is a stored format.

const TAG = { absent: 1, false: 2, true: 3, number: 4, string: 5 };

/** Sorts after every key that starts with the same values, since no tag is as high. */
const AFTER = Buffer.of(0xff);

function encodeValue(value: FieldValue | undefined): Buffer {
  if (value === undefined) return Buffer.of(TAG.absent);
  if (typeof value === "boolean") return Buffer.of(value ? TAG.true : TAG.false);
  if (typeof value === "number") {
    const bytes = Buffer.alloc(9, TAG.number);
    // As unsigned integers, doubles sort once a positive has its sign bit set and a negative has every bit flipped.
    bytes.writeDoubleBE(value === 0 ? -0 : -value, 1);
    if (value < 0) bytes.writeBigUInt64BE(bytes.readBigUInt64BE(1) ^ 0x7fff_ffff_ffff_ffffn, 1);
    return bytes;
  }
  if (typeof value !== "string") throw new Error("No index holds a list or an object");
  // Byte 0 ends a string, so that a prefix sorts first. Bytes 0 and 1 within it are escaped, in order.
  const escaped = value.replaceAll("\x01", "\x01\x02").replaceAll("\0", "\x01\x01");
  return Buffer.from(`${String.fromCharCode(TAG.string)}${escaped}\0`);
}

export const encodeKey = (values: readonly (FieldValue | undefined)[]): Buffer =>
  Buffer.concat(values.map(encodeValue));

export const justAfter = (key: Buffer): Buffer => Buffer.concat([key, AFTER]);

/** The keys from `from`, inclusive, to `to`, exclusive. */
export interface KeyRange {
  from: Buffer;
  to: Buffer;
}

export const inRange = (key: Buffer, { from, to }: KeyRange): boolean => key.compare(from) >= 0 && key.compare(to) < 0;

/** The SQL adapter binds a `Buffer`'s whole backing store, which may be a shared pool. */
export const blob = (key: Buffer): Uint8Array => new Uint8Array(key);
