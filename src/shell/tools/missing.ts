import type { Command } from "just-bash/browser";

const ADVICE = {
  "node nodejs deno bun bunx tsx ts-node":
    "To run code, put it in a file of tests/ and run `tests`. To read JSON use jq, and to change files use sed or awk.",
  "pnpm yarn corepack":
    "Use `npm install NAME` and `npm uninstall NAME` for packages, `lint` for types, `build`, `tests`, and `browse` to try the app.",
  "npx pnpx":
    "A package's programs cannot run here. Use `npm install NAME` to import one, `lint` for types, `build`, `tests`, and `browse` to try the app.",
  "tsc vite esbuild webpack next": "Use `build`, and `lint` for types.",
  "eslint biome prettier": "Use `lint`.",
  "vitest jest mocha": "Use `tests`.",
  "playwright chromium chrome firefox open xdg-open": "Use `browse`.",
  "python python3 python2 pip pip3 uv ruby php":
    "To change files use sed, awk or a heredoc, for JSON use jq, and for dates use `date -d`. To run code, put it in a file of tests/ and run `tests`.",
  perl: "Use `sed -i -E`, with -z to match across lines, or awk.",
  "curl wget http nc ping ssh":
    "The shell has no network. Open the app's pages with `browse`, call its endpoints from a test with `tests`, and get photos with `images`.",
  "patch apply_patch applypatch ed vi vim nano": "Change a file with sed or a heredoc, or edit it outside the shell.",
  "less more bat": "Use cat, or `sed -n 10,40p`.",
  "sqlite3 psql mysql": "Use `db`.",
  "sudo apt apt-get brew docker make": "No program can be installed. `ls /usr/bin` lists the commands.",
  "ps pkill lsof netstat":
    "No server has to be started or stopped: `build` updates Preview, and `logs` prints its logs.",
  "dos2unix unix2dos": "Use `sed -i 's/\\r$//'`, or `sed -i 's/$/\\r/'`.",
  hexdump: "Use xxd or `od -c`.",
  bc: "Use `awk 'BEGIN { print 1 / 3 }'`, or $((…)) for whole numbers.",
  "fd ag ack": "Use find or rg.",
};

/** As in bash, the shell calls this for a name that it does not know. `which node` still finds nothing. */
export const commandNotFound: Command = {
  name: "command_not_found_handle",
  async execute([name = ""]) {
    const [, advice] = Object.entries(ADVICE).find(([names]) => names.split(" ").includes(name)) ?? [];
    return { stdout: "", stderr: `bash: ${name}: command not found\n${advice ? `${advice}\n` : ""}`, exitCode: 127 };
  },
};
