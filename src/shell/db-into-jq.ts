import { literalOf, type Pipeline, wordOf } from "./syntax.ts";

const RAW_INPUT = /^(-[a-zA-Z]*R[a-zA-Z]*|--raw-input)$/;

/** `db` prints its notes among the rows, where programs read them. jq cannot, so before jq it gets `--lines`. */
export function giveJqOnlyJson({ commands }: Pipeline): void {
  let readsJson = false;
  for (const command of commands.toReversed()) {
    if (command.type !== "SimpleCommand") continue;
    const name = literalOf(command.name);
    if (name === "jq") readsJson = !command.args.some((word) => RAW_INPUT.test(literalOf(word) ?? ""));
    if (name === "db" && readsJson) command.args.unshift(wordOf("--lines"));
  }
}
