import { CODE_MINUTES } from "../protocol/sign-in.ts";
import type { Errand } from "./codes.ts";

export type MailedPurpose = Exclude<Errand["purpose"], "invitation" | "ownersReset">;

const WORDING: Record<MailedPurpose, { label: string; subject: string; aim: string; note?: string }> = {
  signUp: {
    label: "Sign-up code",
    subject: "Confirm your address for",
    aim: "finish signing up",
    note: "If you have an account already, it signs you in to that one, and sets the password that you have just chosen.",
  },
  signIn: { label: "Sign-in code", subject: "Your code to sign in to", aim: "sign in" },
  reset: { label: "Reset code", subject: "Reset your password for", aim: "choose a new password" },
  verify: { label: "Verification code", subject: "Confirm your address for", aim: "confirm your address" },
  confirm: {
    label: "Confirmation code",
    subject: "Confirm a change to your account at",
    aim: "change your password or delete your account",
  },
};

/** It holds nothing that the sender typed, so nobody can write to a stranger through it. */
export function codeMessage(purpose: MailedPurpose, appName: string, code: string) {
  const { label, subject, aim, note } = WORDING[purpose];
  const paragraphs = [
    `Enter this code in ${appName} to ${aim}:`,
    code,
    note,
    `It works once, for ${CODE_MINUTES} minutes, on the page where you asked for it. Never tell it to anyone. If you did not ask for it, you need do nothing.`,
  ];
  return {
    label,
    subject: `${subject} ${appName}`.replace(/\s+/g, " "),
    text: paragraphs.filter(Boolean).join("\n\n"),
  };
}
