import { useSignal } from "@preact/signals";
import { RotateCw } from "lucide-preact";
import type { AppKind } from "../../protocol/data.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { useResource } from "../lib/resource.ts";
import { projectPath, route } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { useAppRevision } from "./app-events.ts";
import { AppSwitch, NoLiveApp, shownApp } from "./app-switch.tsx";
import { ExportAndImport } from "./export-and-import.tsx";
import { Rows } from "./rows.tsx";

interface TablesProps extends PaneProps {
  app: AppKind;
  revision: string;
  onChange(): void;
}

function Tables({ project, app, revision: outer, onChange }: TablesProps) {
  const revision = `${outer} ${useAppRevision(project, app, "rows")}`;
  const list = useResource("GET /v1/projects/{id}/apps/{app}/tables", { id: project.id, app }, revision);
  return (
    <Loaded resource={list} label="Loading the tables">
      {({ tables }) => {
        const table = tables.find(({ name }) => `${app}/${name}` === route.value.subject) ?? tables[0];
        if (!table)
          return <Placeholder title="No tables yet" text="Ask the agent for something that the app should remember." />;
        return (
          <>
            <nav class="pane-bar chips" aria-label="Tables">
              {tables.map(({ name, rows }) => (
                <Link
                  key={name}
                  class="chip"
                  to={projectPath(project.id, "data", `${app}/${name}`)}
                  current={name === table.name}
                >
                  {name} <small>{rows.toLocaleString()}</small>
                </Link>
              ))}
            </nav>
            <Rows
              key={`${app}/${table.name}`}
              which={{ id: project.id, app, table: table.name }}
              table={table}
              revision={revision}
              onChange={onChange}
            />
          </>
        );
      }}
    </Loaded>
  );
}

export function DataPane({ project }: PaneProps) {
  const app = shownApp();
  const changes = useSignal(0);
  const { build, live } = project.state.value ?? {};
  function refresh() {
    changes.value++;
  }
  const reset = () =>
    ask({
      title: "Reset Preview's data?",
      text: "Every row in Preview is deleted, and the app's sample data is put back. The live app is not touched.",
      action: "Reset",
      danger: true,
      run: () => project.resetPreview().then(refresh),
    });
  return (
    <>
      <header class="pane-bar">
        <AppSwitch project={project} />
        <div class="row end">
          <Button variant="quiet" icon={RotateCw} label="Refresh" onClick={refresh} />
          {app === "preview" && <Button onClick={reset}>Reset data…</Button>}
          {app === "live" && live && <ExportAndImport project={project} onImported={refresh} />}
        </div>
      </header>
      {app === "live" && !live ? (
        <NoLiveApp project={project} />
      ) : (
        <Tables
          project={project}
          app={app}
          revision={`${changes.value} ${build?.serving} ${live?.serving}`}
          onChange={refresh}
        />
      )}
    </>
  );
}
