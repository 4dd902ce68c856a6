import { capsuleFiles, movedUp } from "../support/capsules.ts";
import { expect, MODES, slowIf, test } from "./fixtures.ts";
import { PLACES, shipped } from "./places.ts";

const SERVER = `name: "Dialect",
  queries: { link: query((ctx) => ctx.appUrl("/from/server")) },
  endpoints: { go: endpoint({ method: "POST", path: "/api/go" }, (ctx) => redirect(ctx.appUrl("/from/endpoint"))) }`;

const CLIENT = `import { appUrl, useLocation, useQuery } from "capsule/client";
import { useState } from "react";
import { createPortal } from "react-dom";

export default function App() {
  const [text, setText] = useState("");
  return <main>
    <h1>At {useLocation().pathname}</h1>
    <input aria-label="Name" onChange={(event) => setText(event.currentTarget.value)} />
    {createPortal(<a href={appUrl("/from/" + text)}>To {text}</a>, document.body)}
    <a href={useQuery<string>("link")}>Server</a>
    <form method="post" action="/api/go"><button>Endpoint</button></form>
  </main>;
}`;

for (const mode of Object.keys(MODES))
  test(
    `a capsule/* app has React's habits, a default export, and links that open it (${mode})`,
    slowIf(mode === "frame"),
    async ({ builders, page }) => {
      const files = movedUp(capsuleFiles(SERVER, { "client/index.tsx": CLIENT }));
      const { open, project, siteUrl } = await shipped(builders[mode], files);
      for (const place of PLACES) {
        const app = await open(page, place);
        const isAt = (path: string) => expect(app.getByRole("heading"), place).toHaveText(`At ${path}`);
        await app.getByLabel("Name").pressSequentially("client");
        await app.getByRole("link", { name: "To client" }).click();
        await isAt("/from/client");
        await app.getByRole("link", { name: "Server" }).click();
        await isAt("/from/server");
        await app.getByRole("button", { name: "Endpoint" }).click();
        await isAt("/from/endpoint");

        const root = place === "Preview" ? `${new URL(page.url()).origin}/p/${project.id}/open/` : siteUrl;
        await expect(app.getByRole("link", { name: "Server" })).toHaveAttribute("href", `${root}from/server`);
      }
    },
  );
