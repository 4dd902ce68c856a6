import * as z from "zod";
import { hostFunction } from "./host-function.ts";

const MAX_PBKDF2_ITERATIONS = 100_000;

const Bytes = z.string().transform((text) => Buffer.from(text, "base64"));
const Hash = z.union([z.string(), z.object({ name: z.string() })]);
const Algorithm = z.object({
  name: z.string(),
  hash: Hash.optional(),
  iv: Bytes.optional(),
  additionalData: Bytes.optional(),
  tagLength: z.number().optional(),
  salt: Bytes.optional(),
  info: Bytes.optional(),
  iterations: z.number().max(MAX_PBKDF2_ITERATIONS).optional(),
});

/** Keys are symmetric and stay in the guest, which sends one along with each operation. */
const Key = z.object({ algorithm: Algorithm, raw: Bytes });
const keyed = { algorithm: Algorithm, key: Key };

const Operation = z.discriminatedUnion("op", [
  z.object({ op: z.literal("digest"), algorithm: Algorithm, data: Bytes }),
  z.object({ op: z.enum(["sign", "encrypt", "decrypt"]), ...keyed, data: Bytes }),
  z.object({ op: z.literal("verify"), ...keyed, signature: Bytes, data: Bytes }),
  z.object({ op: z.literal("deriveBits"), ...keyed, length: z.number().max(8192) }),
]);

const Derivation = z.object({
  algorithm: z.object({ iterations: z.number().min(0).max(MAX_PBKDF2_ITERATIONS), hash: Hash }),
  length: z.number().min(0).max(8192),
});

/** In milliseconds. PBKDF2 runs all its iterations for each block of its result. */
export function subtleCostOf(argument: unknown, length: number): number {
  const base = 0.15 + length / 500_000;
  const derivation = Derivation.safeParse(argument).data;
  if (!derivation) return base;
  const { hash, iterations } = derivation.algorithm;
  const bits = Number(/(?:256|384|512)$/.exec(typeof hash === "string" ? hash : hash.name)?.[0] ?? 128);
  return base + Math.ceil(derivation.length / bits) * iterations * (bits > 256 ? 0.0007 : 0.00025);
}

const base64 = (buffer: ArrayBuffer) => Buffer.from(buffer).toString("base64");

export const subtle = hostFunction(Operation, async (request) => {
  if (request.op === "digest") return base64(await crypto.subtle.digest(request.algorithm, request.data));
  const key = await crypto.subtle.importKey("raw", request.key.raw, request.key.algorithm, false, [request.op]);
  if (request.op === "verify") return crypto.subtle.verify(request.algorithm, key, request.signature, request.data);
  if (request.op === "deriveBits")
    return base64(await crypto.subtle.deriveBits(request.algorithm, key, request.length));
  return base64(await crypto.subtle[request.op](request.algorithm, key, request.data));
});
