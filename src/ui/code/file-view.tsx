import { useSignal } from "@preact/signals";
import { ChevronLeft, Code, Download, Image } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Menu } from "../components/menu.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { Segmented } from "../components/segmented.tsx";
import { download, urlOf } from "../lib/api.ts";
import { formatBytes } from "../lib/format.ts";
import { projectPath } from "../lib/router.ts";
import type { PaneProps } from "../project/project-store.ts";
import { type CodeStore, codeOf } from "./code-store.ts";
import type { Editor } from "./editor.ts";
import { pathActions } from "./file-actions.ts";
import { FileNotices } from "./file-notices.tsx";
import type { OpenFile } from "./open-file.ts";

const SVG_VIEWS = [
  { value: "picture", label: "Picture", icon: Image },
  { value: "code", label: "Code", icon: Code },
] as const;

function EditorHost({ code, file, editor }: { code: CodeStore; file: OpenFile; editor: Editor }) {
  const host = useRef<HTMLDivElement>(null);
  const [diagnostics, destination] = [code.diagnostics.value, code.destination.value];
  useLayoutEffect(() => (host.current ? editor.mount(host.current) : undefined), [editor]);
  // Positions are the saved file's. Marks that are there already move with the typing.
  useEffect(() => {
    if (!file.isDirty.value) editor.showDiagnostics(diagnostics.filter(({ path }) => path === file.path));
  }, [diagnostics]);
  useLayoutEffect(() => {
    if (destination?.path !== file.path) return;
    editor.goTo(destination);
    code.destination.value = undefined;
  }, [destination]);
  return <div ref={host} class="editor" />;
}

export function FileView({ project, path }: PaneProps & { path: string }) {
  const code = codeOf(project);
  const file = code.file(path);
  const svgView = useSignal<"picture" | "code">("picture");
  useLayoutEffect(() => void file.refresh(), [file, project.revisions.files.value]);

  const content = file.content.value;
  const isDirty = file.isDirty.value;
  const isSvg = content?.kind === "text" && path.endsWith(".svg") && content.text !== "" && !file.clash.value;
  // The first save must not swap the editor for the picture.
  useLayoutEffect(() => {
    if (isDirty) svgView.value = "code";
  }, [isDirty]);
  const editor = file.editor && <EditorHost code={code} file={file} editor={file.editor} />;
  const url = urlOf("GET /v1/projects/{id}/files/{path}", file.address);
  const downloadFile = () => download(url);

  function body() {
    if (isDirty) return editor;
    if (!content) return !file.problem.value && <Loading label="Opening the file" />;
    if (content.kind === "missing")
      return <Placeholder title="There is no such file" text="It has been moved or deleted." />;
    if (content.kind === "picture" || (isSvg && svgView.value === "picture")) {
      return (
        <div class="picture">
          <img src={`${url}?v=${content.hash}`} alt={path} />
        </div>
      );
    }
    if (content.kind === "text") return editor;
    const text = `It holds ${formatBytes(content.size)}. The editor opens UTF-8 text of up to 1 MB.`;
    return (
      <Placeholder title="This file cannot be edited here" text={text}>
        <Button onClick={downloadFile}>Download</Button>
      </Placeholder>
    );
  }

  return (
    <>
      <header class="pane-bar">
        <Link class="button quiet icon-only back" label="All files" to={projectPath(project.id, "code")}>
          <ChevronLeft />
        </Link>
        <h2>
          <code>{path}</code>
        </h2>
        {isSvg && <Segmented label="Show" options={SVG_VIEWS} value={svgView} iconsOnly />}
        <small role="status">
          {isDirty ? (file.isStuck.value ? "Not saved" : "Saving…") : content?.kind === "text" && "Saved"}
        </small>
        {content?.kind !== "missing" && (
          <Menu
            label={`Actions for ${path}`}
            items={[{ icon: Download, label: "Download", run: downloadFile }, ...pathActions(code, path, false)]}
          />
        )}
      </header>
      <FileNotices code={code} file={file} />
      {body()}
    </>
  );
}
