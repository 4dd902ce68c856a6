import { SiteHeader } from "../account/site-header.tsx";
import { Composer } from "../chat/composer.tsx";
import type { Cleaned } from "../chat/key-offer.tsx";
import { navigate, projectPath } from "../lib/router.ts";
import { useTitle } from "../lib/title.ts";
import { readyModel } from "../models/ready-model.ts";
import { firstDraft, startProject } from "./first-message.ts";
import { Imports } from "./imports.tsx";
import { Projects } from "./projects.tsx";
import { Starters } from "./starters.tsx";

const IDEAS = {
  "Book club": "A book club where members suggest books, vote on the next one, and see what the club has read",
  "Habit tracker": "A habit tracker where I tick off my habits each day and see my streaks",
  "Team retro":
    "A retrospective board where a team adds notes under Went well, To improve and Actions, and votes on them",
};

function Ideas() {
  const use = (prompt: string) => () => {
    firstDraft.value = prompt;
    document.querySelector("textarea")?.focus();
  };
  return (
    <div class={firstDraft.value ? "chips spent" : "chips"}>
      {Object.entries(IDEAS).map(([name, prompt]) => (
        <button key={name} type="button" class="chip" onClick={use(prompt)}>
          {name}
        </button>
      ))}
    </div>
  );
}

async function start(message: Cleaned, pictures: Blob[]): Promise<boolean> {
  const model = await readyModel();
  const id = model && (await startProject(message, pictures, model));
  if (id) navigate(projectPath(id));
  return id !== undefined;
}

export function Home() {
  useTitle();
  return (
    <div class="home">
      <SiteHeader />
      <main>
        <section class="hero">
          <h1>What do you want to build?</h1>
          <p class="muted">Describe an app. An agent writes it, tests it and puts it online.</p>
          <Composer
            label="Describe your app"
            placeholder="A potluck planner where friends claim a dish and see who brings what…"
            draft={firstDraft}
            keyPlace={{ isNew: true, mayConnect: true, taken: async () => [] }}
            onSend={start}
          />
          <div class="under-prompt">
            <Ideas />
            <Imports />
          </div>
        </section>
        <Projects />
        <Starters />
      </main>
    </div>
  );
}
