import type { Command } from "just-bash/browser";
import { REFUSED_EXIT_CODE, Unsupported } from "./errors.ts";

const NAMES = `base64 basename chmod column comm dirname du expand file fold join ln md5sum mktemp readlink rev rmdir seq
  sha1sum sha256sum split strings unexpand`;

/** just-bash's own commands, which refuse a flag as the others here do. Its errors have no code, only this wording. */
export const BUNDLED: Command[] = NAMES.split(/\s+/).map((name) => ({
  name,
  async execute(args, { origCommand }) {
    if (!origCommand) throw new Error("command not found");
    const result = await origCommand(args);
    const flag =
      /^\w+: (?:invalid option --|unrecognized option|invalid floating point argument:(?= '-[-a-z])) '(.*)'/.exec(
        result.stderr,
      )?.[1];
    if (flag === undefined) return result;
    const { message } = new Unsupported(flag.startsWith("-") ? flag : `-${flag}`, `See \`${name} --help\`.`);
    return { stdout: "", stderr: `${name}: ${message}\n`, exitCode: REFUSED_EXIT_CODE };
  },
}));
