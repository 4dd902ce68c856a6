import { useRef } from "preact/hooks";
import { AccountMenu } from "../account/account-menu.tsx";
import { Composer } from "../chat/composer.tsx";
import { sendMessage, uploadPictures } from "../chat/send-message.ts";
import { Logo } from "../components/logo.tsx";
import { api } from "../lib/api.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { stored } from "../lib/stored.ts";
import { useTitle } from "../lib/title.ts";
import { readyModel } from "../models/ready-model.ts";
import { projectNameFor } from "./project-name.ts";
import { Projects } from "./projects.tsx";
import { Starters } from "./starters.tsx";

export function Home() {
  // When the first message is refused, the next try goes to the same project and leaves no empty one behind.
  const created = useRef<{ id: string }>(undefined);
  useTitle();

  async function start(text: string, pictures: Blob[]): Promise<boolean> {
    const model = await readyModel();
    if (!model) return false;
    created.current ??= await api<{ id: string }>("POST", "/projects", { body: { name: projectNameFor(text) } });
    const attachments = await uploadPictures(created.current.id, pictures);
    const sent = await sendMessage(created.current.id, { text, model, attachments });
    if (sent) navigate(projectPath(created.current.id));
    return sent;
  }

  return (
    <div class="home">
      <header class="top-bar">
        <span class="brand">
          <Logo /> Capsule Builder
        </span>
        <div class="row end">
          <AccountMenu />
        </div>
      </header>
      <main>
        <section class="hero">
          <h1>What do you want to build?</h1>
          <p class="muted">Describe an app. An agent writes it, tests it and puts it online.</p>
          <Composer
            label="Describe your app"
            placeholder="A potluck planner where friends claim a dish and see who brings what…"
            draft={stored("draft:home", "")}
            onSend={start}
          />
        </section>
        <Starters />
        <Projects />
      </main>
    </div>
  );
}
