import { Package, PackageMinus, PackagePlus } from "lucide-preact";
import type { PackageChange } from "../../protocol/package-changes.ts";

const LOOKS = {
  added: { icon: PackagePlus, verb: "Added", tone: "passed" },
  changed: { icon: Package, verb: "Changed", tone: undefined },
  removed: { icon: PackageMinus, verb: "Removed", tone: "failed" },
};

export function PackageRows({ packages }: { packages?: PackageChange[] }) {
  if (!packages) return null;
  return (
    <ul class="packages" aria-label="Packages">
      {packages.map(({ name, change, version, was }, index) => {
        const { icon: Icon, verb, tone } = LOOKS[change];
        return (
          <li key={index}>
            <Icon class={tone} /> {verb} <code>{name}</code> {was ? `${was} to ${version}` : version}
          </li>
        );
      })}
    </ul>
  );
}
