import { posix } from "node:path";
import { clock } from "../../../lib/clock.ts";
import { parseDate } from "../dates/parse.ts";
import { zoneOf } from "../dates/zone.ts";
import { ToolError, Unsupported } from "../errors.ts";
import { below, type Run, type Stat, tool } from "../tool.ts";

interface Transfer {
  from: string;
  to: string;
  stat: Stat;
}

const realOf = (run: Run, name: string) => run.fs.realpath(run.path(name)).catch(() => run.path(name));

/** Why a file or a folder cannot take another's place. */
async function obstacleTo(run: Run, { from, to, stat }: Transfer): Promise<string | undefined> {
  const existing = await run.stat(to.replace(/(?<=.)\/$/, ""));
  const [source, target] = stat.isSymbolicLink
    ? [run.path(from), run.path(to)]
    : [await realOf(run, from), await realOf(run, to)];
  if (source === target) return `'${from}' and '${to}' are the same file`;
  if (stat.isDirectory && target.startsWith(below(source, ""))) return `cannot put '${from}' into itself, '${to}'`;
  if (existing && existing.isDirectory !== stat.isDirectory)
    return `cannot overwrite '${to}' with '${from}': only one is a directory`;
  return to.endsWith("/") && !stat.isDirectory ? `cannot create '${to}': Not a directory` : undefined;
}

/** Where cp and mv put each operand. */
async function* transfersOf(run: Run, followsLinks: boolean): AsyncGenerator<Transfer> {
  const { flags } = run;
  const target = flags.value("t") ?? flags.operands.pop();
  if (!target || flags.operands.length === 0) throw new ToolError("missing file operand");
  const goesInside = !flags.has("T") && (await run.stat(target))?.isDirectory;
  if (!goesInside && (flags.has("t", "parents") || flags.operands.length > 1))
    throw new ToolError(`target '${target}' is not a directory`);
  for (const from of flags.operands) {
    const stat = await run.stat(from, followsLinks);
    const name = flags.has("parents") ? from : posix.basename(from);
    if (stat) yield { from, to: goesInside ? below(target, name === ".." ? "." : name) : target, stat };
    else run.fail(`cannot stat '${from}': No such file or directory`);
  }
}

/** Whether -n or -u leaves the target as it is. */
async function isSpared(run: Run, { to, stat }: Transfer): Promise<boolean> {
  const existing = await run.stat(to);
  return Boolean(existing && (run.flags.has("n") || (run.flags.has("u") && existing.mtime >= stat.mtime)));
}

async function copy(run: Run, transfer: Transfer): Promise<void> {
  const { from, to, stat } = transfer;
  const { flags, fs } = run;
  if (stat.isDirectory && !flags.has("r", "a")) return run.fail(`-r not specified; omitting directory '${from}'`);
  const obstacle = await obstacleTo(run, transfer);
  if (obstacle) return run.fail(obstacle);
  if (!stat.isDirectory && (await isSpared(run, transfer))) return;
  const isNew = !(await run.stat(to));
  if (flags.has("v") && (isNew || !stat.isDirectory)) run.print(`'${from}' -> '${to}'\n`);
  if (!stat.isDirectory || (isNew && !flags.has("v"))) {
    return run.attempt(`cannot create '${to}'`, async () => {
      const source = stat.isSymbolicLink ? run.path(from) : await realOf(run, from);
      await fs.cp(source, run.path(to), { recursive: !stat.isFile });
      if (flags.has("p", "a") && stat.isFile) await fs.utimes(run.path(to), stat.mtime, stat.mtime);
    });
  }
  if (isNew) await run.attempt(`cannot create '${to}'`, () => fs.mkdir(run.path(to), { recursive: true }));
  for (const name of await run.list(from)) {
    const inner = await run.stat(below(from, name), false);
    if (inner) await copy(run, { from: below(from, name), to: below(to, name), stat: inner });
  }
}

const SHARED = "f,force n,no-clobber u,update v,verbose t,target-directory= T,no-target-directory";

export const cp = tool({
  name: "cp",
  flags: `r,R,recursive a,archive p,preserve parents ${SHARED}`,
  async run(run) {
    const [source, target] = run.flags.operands;
    if (source === "/dev/null" && target) return run.attempt(target, () => run.write(target, ""));
    for await (const transfer of transfersOf(run, !run.flags.has("r", "a"))) await copy(run, transfer);
  },
});

export const mv = tool({
  name: "mv",
  flags: SHARED,
  async run(run) {
    for await (const transfer of transfersOf(run, false)) {
      const { from, to } = transfer;
      const obstacle = /(^|\/)\.\.?\/*$/.test(from) ? `cannot move '${from}'` : await obstacleTo(run, transfer);
      if (obstacle) run.fail(obstacle);
      if (obstacle || (await isSpared(run, transfer))) continue;
      await run.attempt(`cannot move '${from}' to '${to}'`, async () => {
        await run.fs.mv(run.path(from), run.path(to));
        if (run.flags.has("v")) run.print(`renamed '${from}' -> '${to}'\n`);
      });
    }
  },
});

async function remove(run: Run, name: string): Promise<void> {
  const { flags } = run;
  const stat = await run.stat(name, false);
  if (!stat) return flags.has("f") ? undefined : run.fail(`cannot remove '${name}': No such file or directory`);
  if (stat.isDirectory && !flags.has("r", "d")) return run.fail(`cannot remove '${name}': Is a directory`);
  if (/(^|\/)\.\.?\/*$/.test(name) || run.path(name) === "/")
    return run.fail(`refusing to remove '.', '..' or '/': skipping '${name}'`);
  if (stat.isDirectory && flags.has("r") && flags.has("v"))
    for (const inner of await run.list(name)) await remove(run, below(name, inner));
  await run.attempt(`cannot remove '${name}'`, async () => {
    await run.fs.rm(run.path(name), { recursive: flags.has("r") });
    if (flags.has("v")) run.print(`removed ${stat.isDirectory ? "directory " : ""}'${name}'\n`);
  });
}

export const rm = tool({
  name: "rm",
  flags: "r,R,recursive f,force d,dir v,verbose",
  async run(run) {
    if (run.flags.operands.length === 0 && !run.flags.has("f")) throw new ToolError("missing operand");
    for (const name of run.flags.operands) await remove(run, name);
  },
});

export const mkdir = tool({
  name: "mkdir",
  flags: "p,parents v,verbose",
  async run(run) {
    const { flags } = run;
    if (flags.operands.length === 0) throw new ToolError("missing operand");
    for (const name of flags.operands) {
      const parents = flags.has("p")
        ? [...name.matchAll(/(?<=[^/])\/(?!\/*$)/g)].map(({ index }) => name.slice(0, index))
        : [];
      await run.attempt(`cannot create directory '${name}'`, async () => {
        for (const folder of [...parents, name]) {
          if (flags.has("p") && (await run.stat(folder))?.isDirectory) continue;
          await run.fs.mkdir(run.path(folder));
          if (flags.has("v")) run.print(`mkdir: created directory '${folder}'\n`);
        }
      });
    }
  },
});

export const realpath = tool({
  name: "realpath",
  flags: "e,canonicalize-existing m,canonicalize-missing relative-to=",
  async run(run) {
    const { flags } = run;
    const base = flags.value("relative-to");
    if (flags.operands.length === 0) throw new ToolError("missing operand");
    for (const name of flags.operands) {
      if (!flags.has("m") && !(await run.stat(flags.has("e") ? name : posix.dirname(name))))
        run.fail(`${name}: No such file or directory`);
      else
        run.print(
          `${base ? posix.relative(await realOf(run, base), await realOf(run, name)) || "." : await realOf(run, name)}\n`,
        );
    }
  },
});

async function timeToSet(run: Run): Promise<number> {
  const [text, short, file] = ["d", "t", "r"].map((key) => run.flags.value(key));
  const now = file === undefined ? clock.now() : (await run.stat(file))?.mtime.getTime();
  if (now === undefined) throw new ToolError(`${file}: No such file or directory`);
  const stamp = short
    ?.replace(/^\d{8}(\.|$)/, `${new Date(now).getUTCFullYear()}$&`)
    .replace(/^(\d\d)\d{8}(\.|$)/, (all, year) => (Number(year) < 69 ? "20" : "19") + all);
  if (stamp && !/^\d{12}(\.\d\d)?$/.test(stamp)) throw new Unsupported(`-t ${stamp}`, "Use -d.");
  const date =
    stamp?.replace(
      /^(\d{8})(\d\d)(\d\d)\.?(\d\d)?$/,
      (_, day, hours, minutes, seconds = "00") => `${day} ${hours}:${minutes}:${seconds}`,
    ) ?? text;
  return date === undefined ? now : parseDate(date, now, zoneOf(run.context.env.get("TZ")));
}

export const touch = tool({
  name: "touch",
  flags: "c,no-create a m d,date= t= r,reference=",
  async run(run) {
    if (run.flags.operands.length === 0) throw new ToolError("missing file operand");
    const time = new Date(await timeToSet(run));
    for (const name of run.flags.operands) {
      const isThere = await run.stat(name);
      if (!isThere && run.flags.has("c")) continue;
      await run.attempt(`cannot touch '${name}'`, async () => {
        if (!isThere) await run.write(name, "");
        if (isThere || run.flags.has("d", "t", "r")) await run.fs.utimes(run.path(name), time, time);
      });
    }
  },
});
