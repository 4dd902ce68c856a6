import { errorData, FROM_HOST } from "../../protocol/guest.ts";

const ABOUT_ACCESS =
  /\b(?:sign(?:ed)?[ -]?in|log(?:ged)?[ -]?in|(?:un)?auth(?:oriz|oris|enticat)\w*|admins? only|permission|forbidden|denied|not allowed)\b/i;
const FAULTS = ["TypeError", "ReferenceError", "RangeError", "SyntaxError", "URIError", "InternalError"];

/** Runs a handler. An error that it throws on purpose, having looked at its caller or its secrets, is a refusal. */
export async function catchRefusal(ctx: object, run: (ctx: object) => unknown) {
  let looked = false;
  const watched = new Proxy(ctx, {
    get(target, name) {
      looked ||= name === "auth" || name === "env";
      return Reflect.get(target, name);
    },
  });
  try {
    return { value: await run(watched) };
  } catch (error) {
    const { name, message } = errorData(error);
    const onPurpose = !FAULTS.includes(name) && !(FROM_HOST in Object(error));
    if (onPurpose && (looked || ABOUT_ACCESS.test(message))) return { refusal: message };
    throw error;
  }
}
