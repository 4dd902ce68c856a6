import { Button } from "../components/button.tsx";
import { Section } from "../components/section.tsx";
import { projectActions } from "../home/project-actions.tsx";
import { navigate } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { Members } from "./members.tsx";

export function SettingsPane({ project }: PaneProps) {
  const name = project.state.value?.name ?? "";
  const listed = { id: project.id, name, role: project.role.value };
  return (
    <div class="settings">
      <Members project={project} />
      <Section title="This project" text="A zip holds the files, without secrets or git's history.">
        <div class="row wraps">
          {projectActions(
            listed,
            () => {},
            () => navigate("/"),
          ).map(({ icon, label, run }) => (
            <Button key={label} icon={icon} onClick={run}>
              {label}
            </Button>
          ))}
        </div>
      </Section>
    </div>
  );
}
