import { evictDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { owner } from "../support/worker.ts";

const TEXT = "\uFEFFcafé 日本語 👩‍👩‍👧 Ã©\r\nsecond\n";
const BYTES = new Uint8Array(512).map((_, index) => index);

const newProject = () =>
  owner.createProject({
    files: {
      "fruit.txt": "pear\napple\nplum\napple\n",
      "src/data.json": '{"items":[{"name":"é","n":1},{"name":"b","n":2}]}',
      "text.txt": TEXT,
      "bytes.bin": BYTES,
    },
  });

const bytesOf = async (project: { path: string }, name: string) =>
  new Uint8Array(await (await owner.request(`${project.path}/files/${name}`)).arrayBuffer());

describe("the shell", () => {
  it.each([
    ["cat fruit.txt | sort | uniq | head -2", "apple\npear\n"],
    ["grep -rn plum *", "fruit.txt:3:plum\n"],
    ["sed -i 's/apple/fig/' fruit.txt && grep -c fig fruit.txt", "2\n"],
    ["jq -r '.items[] | select(.n == 1) | .name' src/data.json", "é\n"],
    ["awk 'NR == 3' fruit.txt | tr a-z A-Z", "PLUM\n"],
    ["find . -name '*.json' | xargs wc -c", "50 ./src/data.json\n"],
    ["cat > new.txt <<'END'\n  $kept 😀\nEND\ncat new.txt", "  $kept 😀\n"],
    ["cp -r src lib && mv lib/data.json fruit.txt && rmdir lib && jq '.items | length' fruit.txt", "2\n"],
    ["ln -s src/data.json link && jq '.items[1].n' link", "2\n"],
    ["echo a > /tmp/x; echo b > /dev/null; cat /tmp/x; ls", "a\nbytes.bin\nfruit.txt\nsrc\ntext.txt\n"],
    ["grep -o 日本語 text.txt; echo 'é' | wc -c", "日本語\n3\n"],
  ])("runs %j", async (command, printed) => {
    expect(await (await newProject()).run(command)).toBe(printed);
  });

  it("keeps errors and exit codes apart from output", async () => {
    const project = await newProject();
    expect(await project.exec("echo out; echo err >&2; exit 3")).toEqual({
      stdout: "out\n",
      stderr: "err\n",
      exitCode: 3,
    });
    expect(await project.exec("yarn add zod")).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("npm") });
    expect(await project.exec("if then")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("syntax error"),
    });
  });

  it("keeps its variables between calls, and its directory even when the project leaves memory", async () => {
    const project = await newProject();
    await project.run("cd src; export NAME=kept");
    expect(await project.run("pwd; echo $NAME")).toBe("/app/src\nkept\n");
    await evictDurableObject(env.SESSIONS.getByName(project.id));
    expect(await project.run("pwd")).toBe("/app/src\n");
    await project.run("rm -r /app/src");
    expect(await project.run("pwd")).toBe("/app\n");
  });

  it("ends an endless loop, and goes on working", async () => {
    const project = await newProject();
    expect((await project.exec("while true; do :; done")).exitCode).toBe(126);
    expect(await project.run("echo fine")).toBe("fine\n");
  });

  it("names the limit that a write is past", async () => {
    const project = await newProject();
    await project.write({ big: new Uint8Array(10_000_000).fill(97) });
    expect(await project.exec("echo more >> big")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("at most 10 MB"),
    });
    expect(await project.run("stat -c %s big")).toBe("10000000\n");
  });
});

describe.each([
  ["text.txt", new TextEncoder().encode(TEXT)],
  ["bytes.bin", BYTES],
])("the bytes of %s", (name, bytes) => {
  it.each([
    "cp $F out",
    "cat $F > out",
    "cat < $F | cat > out",
    "cat $F | tee out > /dev/null",
    "cat $F >> out",
    "base64 $F | base64 -d > out",
    "head -c 9999 $F > out",
    "cp $F /tmp/x && mv /tmp/x out",
  ])("survive %s", async (command) => {
    const project = await newProject();
    await project.run(`F=${name}; ${command}`);
    expect(await bytesOf(project, "out")).toEqual(bytes);
  });
});

describe.each([
  ["with a byte order mark", Buffer.from(TEXT)],
  ["whose only accents are also in Latin-1", Buffer.from("café ÿ\nsecond\n")],
  ["that looks encoded twice", Buffer.from("cafÃ©\nsecond\n")],
  ["in Latin-1", Buffer.from("café ÿ\r\nsecond\n", "latin1")],
  ["in mixed encodings", Buffer.concat([Buffer.from("é😀"), Buffer.from([0xe2, 0x82, 0x20, 0xed, 0xb2, 0x80, 0x0a])])],
])("a text file %s", (_kind, bytes) => {
  it.each([
    "cp in out; sed -i s/second/second/ out",
    "sed s/second/second/ in > out",
    "cat in | sed s/second/second/ > out",
    "grep '' in > out",
    "awk 1 in | tee out",
    "cat in | tr Q Z > out",
    "tail -n 5 in > out",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: It is a shell's expansion.
    'mapfile lines < in; printf %s "${lines[@]}" > out',
    'echo "$(cat in)" > out',
    'while IFS= read -r line; do printf "%s\\n" "$line"; done < in > out',
    "sed s/second/second/ in > /tmp/x; sed -i s/Q/Z/ /tmp/x; mv /tmp/x out",
  ])("keeps its bytes through %s", async (command) => {
    const project = await owner.createProject({ files: { in: bytes } });
    await project.run(command);
    expect(await bytesOf(project, "out")).toEqual(new Uint8Array(bytes));
  });
});

describe("text in any script", () => {
  it.each([
    "cat text.txt",
    "sed s/second/second/ text.txt",
    "cp text.txt x; sed -i s/second/second/ x; cat x",
    "grep '' text.txt",
    "awk 1 text.txt",
    'echo "$(cat text.txt)"',
  ])("survives %s", async (command) => {
    expect(await (await newProject()).run(command)).toBe(TEXT);
  });

  it.each(["é", "Ã©", "😀", "\u00a0ÿ"])("is written as UTF-8: %s", async (text) => {
    const project = await newProject();
    await project.run(`echo '${text}' > a; printf '%s\\n' '${text}' >> a; cat >> a <<'END'\n${text}\nEND`);
    expect(await project.read("a")).toBe(`${text}\n`.repeat(3));
  });

  it.each(["é", "😀"])("names files, and passes through loops and other shells: %s", async (text) => {
    const project = await owner.createProject({ files: { [`${text} 1.txt`]: `${text}\n` } });
    const commands = [
      'ls | while read -r name; do cat "$name"; done',
      "find . -type f -print0 | xargs -0 cat",
      `bash -c 'echo ${text}' | sed s/x/y/`,
      `echo "$(echo ${text})"`,
      `grep -h ${text} <<< ${text}`,
    ];
    for (const command of commands) {
      expect(await project.run(command), command).toBe(`${text}\n`);
      expect(await project.run(`${command} > /tmp/out; base64 /tmp/out`), command).toBe(
        `${Buffer.from(`${text}\n`).toString("base64")}\n`,
      );
    }
  });
});
