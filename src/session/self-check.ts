import { bundle } from "../compiler/bundle.ts";
import { compileCapsule, readerOf } from "../compiler/compile.ts";
import { lintCapsule } from "../compiler/lint.ts";
import { typeCheckFor } from "../compiler/typescript.ts";
import { sha256Hex } from "../lib/digest.ts";
import type { CompiledCapsule, SourceTree } from "../protocol/capsule.ts";
import { formatDiagnostic } from "../protocol/diagnostics.ts";
import { SAMPLE_CAPSULE } from "../protocol/doctor.ts";
import type { Profile } from "../protocol/profile.ts";
import { describeCapsule } from "../runtime/server-code.ts";

const OWNER = "doctor";

function sampleSource(): SourceTree {
  const texts = new Map(Object.entries(SAMPLE_CAPSULE));
  return {
    files: new Map([...texts].map(([path, text]) => [path, { hash: sha256Hex(text), size: text.length }])),
    read: async (path) => Buffer.from(texts.get(path) ?? ""),
  };
}

const STRICTEST: Profile = {
  dialect: "lakebed",
  lakebed: { release: "0.0.0", isClaimed: false },
  address: "frame",
  previewAddress: "frame",
};

async function compileSample(): Promise<CompiledCapsule> {
  const { capsule, diagnostics } = await compileCapsule(sampleSource(), STRICTEST);
  if (!capsule) throw new Error(diagnostics.map(formatDiagnostic).join("\n"));
  return capsule;
}

/** Each uses one part of the toolchain on a sample, in memory. It says what worked, or throws. */
export const SELF_CHECKS = {
  async compiler(): Promise<string> {
    const { css } = await compileSample();
    if (!css.includes(".text-xl")) throw new Error("Tailwind left out a class of the sample");
    const [found] = await lintCapsule(sampleSource(), STRICTEST, typeCheckFor(OWNER));
    if (found) throw new Error(formatDiagnostic(found));
    await bundle("entry", new Map([["entry", "export default 1;"]]));
    return "The compiler, the type checker, Tailwind and the bundler all ran";
  },

  async sandbox(): Promise<string> {
    const { server } = await compileSample();
    const grants = () => ({ env: {}, allowedHosts: [] });
    const { name } = await describeCapsule({
      owner: OWNER,
      server,
      readContent: readerOf(new Map()),
      grants,
      onLog() {},
    });
    return `QuickJS loaded the server of the sample "${name}"`;
  },
};
