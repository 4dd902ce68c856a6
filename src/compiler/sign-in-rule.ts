// Finds a client's use of `<SignIn>`, whose code only such a client is sent.
import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import type { Diagnostic } from "../protocol/diagnostics.ts";
import { CAPSULE_MODULES } from "../protocol/sdk.ts";
import { parseCompiled, perFile } from "./scan.ts";
import { positionAt } from "./text.ts";
import type { Transformed } from "./transform.ts";

type Compiled = Map<string, Transformed>;

const NAME = /\bSignIn\b/;

/** For each of a file's imports of `capsule/client`, the names in its braces, or `*` where it may take any. */
const takenBy = ({ code, imports }: Transformed): string[] =>
  imports
    .filter(({ specifier }) => specifier === CAPSULE_MODULES.client)
    .map(({ start }) => {
      const before = code.slice(0, start);
      return /\}\s*from\s*$/.test(before.slice(-100)) ? before.slice(before.lastIndexOf("{")) : "*";
    });

/** The path of a file that uses it. An app's own component of that name does not count. */
export function fileWithSignIn(compiled: Compiled): string | undefined {
  const naming = [...compiled].filter(([, { code }]) => NAME.test(code));
  const importing = naming.find(([, file]) => takenBy(file).some((names) => NAME.test(names)));
  if (importing || naming.length === 0) return importing?.[0];
  return compiled.values().some((file) => takenBy(file).includes("*")) ? naming[0]?.[0] : undefined;
}

const isNamed = (key: AnyNode, name: string) =>
  key.type === "Identifier" ? key.name === name : key.type === "Literal" && key.value === name;

/** Only an object that is written out shows that it has no `email`. */
const mayHaveEmail = (auth: AnyNode) =>
  auth.type !== "ObjectExpression" ||
  auth.properties.some(
    (member) =>
      member.type === "SpreadElement" ||
      (isNamed(member.key, "email") && !(member.value.type === "Literal" && member.value.value === false)),
  );

const authsWithEmail = perFile((file) => {
  const found: true[] = [];
  const program = parseCompiled(file)?.program;
  if (program)
    simple(program, {
      ObjectExpression({ properties }) {
        for (const member of properties)
          if (member.type === "Property" && isNamed(member.key, "auth") && mayHaveEmail(member.value)) found.push(true);
      },
    });
  return found;
}, /\bauth\b/);

export async function scanForSignIn(
  server: { compiled: Compiled },
  client: { compiled: Compiled; texts: Map<string, string> },
): Promise<Diagnostic[]> {
  const path = fileWithSignIn(client.compiled);
  if (path === undefined) return [];
  for (const file of server.compiled.values()) if ((await authsWithEmail(file)).length > 0) return [];
  const text = client.texts.get(path) ?? "";
  const tag = text.search(/<(?:\w+\.)?SignIn\b/);
  const message =
    "<SignIn> can offer only Google here, and only where that is set up. Add `auth: { email: true }` to the capsule, or use <SignInWithGoogle>";
  const place = positionAt(text, Math.max(0, tag < 0 ? text.search(NAME) : tag));
  return [{ path, ...place, severity: "warning", code: "sign-in", message }];
}
