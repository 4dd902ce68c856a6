import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import type { ProjectStore } from "../project/project-store.ts";
import { Problems } from "./problems.tsx";
import { type Device, Toolbar } from "./toolbar.tsx";

function Stage({ project }: { project: ProjectStore }) {
  const build = project.state.value?.build;
  const url = project.previewUrl.value;
  // No sandbox here: this is the trusted page, which gives the app inside it an opaque origin.
  if (build?.serving && url)
    return <iframe ref={project.preview.frame} title="Preview" src={url} allow="clipboard-write" />;
  if (build?.ok === false || project.building.error.value) {
    return <Placeholder title="Nothing to show yet" text="The app will appear here once it builds." />;
  }
  return <Loading label={build ? "Starting the app" : "Building the app"} />;
}

export function Preview({ project }: { project: ProjectStore }) {
  const { preview } = project;
  const device = useSignal<Device>("desktop");

  useLayoutEffect(() => {
    addEventListener("message", preview.receive);
    return () => removeEventListener("message", preview.receive);
  }, [preview]);

  return (
    <>
      <Toolbar preview={preview} device={device} />
      <div class="preview-stage" data-device={device.value}>
        <Stage project={project} />
      </div>
      <Problems project={project} />
    </>
  );
}
