import { isLoopback } from "../../lib/sites.ts";
import { Button } from "../components/button.tsx";
import { Copyable } from "../components/copyable.tsx";
import { Notice } from "../components/notice.tsx";
import type { PaneProps, ProjectStore } from "../project/project-store.ts";
import { useSetup } from "../setup/setup-list.tsx";

/** The app on the project's target, and whether Preview has changes that it lacks. */
export function liveAppOf({ state }: ProjectStore): { url: string; isBehind: boolean } | undefined {
  const { target, build, live, lakebed } = state.value ?? {};
  const app = target === "lakebed" ? lakebed : live;
  return app ? { url: app.siteUrl, isBehind: Boolean(build?.serving) && app.serving !== build?.serving } : undefined;
}

export function LiveAddress({ project, url }: PaneProps & { url: string }) {
  const toLakebed = () => project.deployment.start({ target: "lakebed", force: false, confirm: [] });
  const isPortable = useSetup(project).value.value?.dialect === "lakebed";
  const offer = project.state.value?.target === "builtin" && isPortable && (
    <Button onClick={toLakebed}>Deploy to Lakebed</Button>
  );
  return (
    <>
      <Copyable text={url} label="Copy the address" />
      {isLoopback(url) && (
        <Notice tone="info" action={offer}>
          This address works only on this computer.{" "}
          {offer ? "Lakebed gives the app a public one." : "A builder on Cloudflare gives its apps public ones."}
        </Notice>
      )}
    </>
  );
}
