import * as z from "zod";
import { type AccountRequest, MAX_NAME_LENGTH } from "../protocol/sign-in.ts";

/** Past each field's own limit, so that it gets the refusal that names that one. */
const text = z.string().max(2000);

const name = z
  .string()
  .max(MAX_NAME_LENGTH)
  .transform((typed) => typed.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim())
  .optional();
const answer = { challenge: text, code: text };
const proof = z.union([z.object({ password: text }), z.object(answer)]);

export const Request: z.ZodType<AccountRequest> = z.discriminatedUnion("action", [
  z.object({ action: z.literal("signUp"), email: text, password: text, name }),
  z.object({ action: z.literal("signIn"), email: text, password: text }),
  z.object({ action: z.literal("sendCode"), email: text, purpose: z.enum(["signIn", "reset"]) }),
  z.object({ action: z.literal("sendOwnCode"), purpose: z.enum(["verify", "confirm"]) }),
  z.object({ action: z.literal("enterCode"), ...answer, earlier: z.enum(["take", "leave"]).optional() }),
  z.object({ action: z.literal("reset"), ...answer, password: text }),
  z.object({ action: z.literal("redeem"), code: text, password: text, name }),
  z.object({ action: z.literal("changePassword"), proof, password: text }),
  z.object({ action: z.literal("signOutEverywhere") }),
  z.object({ action: z.literal("deleteAccount"), proof }),
]);
