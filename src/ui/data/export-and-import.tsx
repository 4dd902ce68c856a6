import { Download, Upload } from "lucide-preact";
import type { Confirmation } from "../../protocol/api.ts";
import { ask } from "../components/ask.tsx";
import { FileButton } from "../components/file-button.tsx";
import { api, confirmationsIn, urlOf } from "../lib/api.ts";
import type { PaneProps } from "../project/project-store.ts";

const BACKED_UP = "The data that is there now becomes a backup, under Publish.";

/** The live app's data, to and from a file. */
export function ExportAndImport({ project, onImported }: PaneProps & { onImported(): void }) {
  function offer(file: File, risks: Confirmation[] = []) {
    const query = { ask: "true", confirm: risks.map(({ id }) => id).join() } as const;
    const effect = risks.map(({ message }) => message).join(" ") || "It replaces every row of the live app.";
    ask({
      title: `Import ${file.name}${risks.length > 0 ? " anyway" : ""}?`,
      text: `${effect} ${BACKED_UP}`,
      action: risks.length > 0 ? "Import anyway" : "Import",
      danger: true,
      run: () =>
        api("PUT /v1/projects/{id}/live/data", { id: project.id, query, body: file }).then(onImported, (error) =>
          offer(file, confirmationsIn(error)),
        ),
    });
  }

  return (
    <>
      <a
        class="button quiet icon-only"
        href={urlOf("GET /v1/projects/{id}/live/data", { id: project.id, query: { format: "2" } })}
        download
        aria-label="Export as JSON"
        title="Export as JSON"
      >
        <Download />
      </a>
      <FileButton
        variant="quiet"
        icon={Upload}
        label="Import from JSON"
        accept=".json"
        onPick={([file]) => file && offer(file)}
      />
    </>
  );
}
