// Holds the type errors of `lint --json`, in the running product, against native tsc's: the same codes at the same
// positions. Usage: npm run typecheck:parity [-- part of a fixture's name]
import { startProduct } from "../../test/support/product.ts";
import { differences, findingsOf } from "./findings.ts";
import { fixtureNames, readFixture } from "./fixtures.ts";
import { checkNatively, nativeVersion } from "./native.ts";

const fixtures = fixtureNames()
  .filter((name) => name.includes(process.argv[2] ?? ""))
  .map(readFixture);
if (fixtures.length === 0) throw new Error(`No fixture's name contains "${process.argv[2]}"`);

const product = await startProduct();
let failures = 0;
const codes: string[] = [];
try {
  // One project takes them in turn, so the checker's reuse of its last program is under test too.
  const project = await product.owner.createProject();
  for (const fixture of fixtures) {
    await project.write(fixture.files);
    const { diagnostics } = JSON.parse((await project.exec("lint --json")).stdout);
    await project.run(`rm -r client/${fixture.name}`);

    const native = checkNatively(fixture);
    const faults = differences(native, findingsOf(diagnostics));
    // Two checkers that both check nothing would agree.
    if (fixture.name.startsWith("valid-") !== (native.length === 0)) {
      faults.push('a fixture has errors unless its name starts with "valid-"');
    }
    codes.push(...native.map((finding) => finding.slice(finding.lastIndexOf(" "))));
    if (faults.length > 0) failures++;
    console.log(
      [`${faults.length > 0 ? "FAIL" : "ok  "} ${fixture.name} (${native.length})`, ...faults].join("\n       "),
    );
  }
} finally {
  await product.stop();
}

console.log(
  `\n${fixtures.length - failures} of ${fixtures.length} fixtures match ${nativeVersion()}, ` +
    `which reports ${codes.length} errors with ${new Set(codes).size} different codes.`,
);
process.exit(failures === 0 ? 0 : 1);
