import { useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { Link } from "../components/link.tsx";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { projectPath } from "../lib/router.ts";
import { narrow } from "../lib/screen.ts";
import type { PaneProps } from "../project/project-store.ts";
import { AppFrame } from "./app-frame.tsx";
import type { PreviewStore } from "./preview-store.ts";
import { holdsNoCapsule, Problems } from "./problems.tsx";
import { type Device, Toolbar, ViewOptions } from "./toolbar.tsx";

interface StageProps extends PaneProps {
  preview: PreviewStore;
  device: Device;
  /** Frames with different names keep different test users. */
  name?: string;
}

function Frame({ project, preview, name }: StageProps) {
  const build = project.state.value?.build;
  const url = project.previewUrl.value;
  useLayoutEffect(() => {
    addEventListener("message", preview.receive);
    return () => removeEventListener("message", preview.receive);
  }, [preview]);

  if (build?.serving && url) return <AppFrame frame={preview.frame} title={name ?? "Preview"} name={name} src={url} />;
  if (holdsNoCapsule(build)) {
    const text =
      "Preview runs capsules, which have server/index.ts and client/index.tsx. You can still edit these files, chat about them, commit and push.";
    return (
      <Placeholder title="This project is not a capsule" text={text}>
        <Link class="button plain" to={projectPath(project.id, "code")}>
          Open the code
        </Link>
      </Placeholder>
    );
  }
  if (build?.ok === false || project.building.error.value) {
    return <Placeholder title="Nothing to show yet" text="The app will appear here once it builds." />;
  }
  return <Loading label={build ? "Starting the app" : "Building the app"} />;
}

const Stage = (props: StageProps) => (
  <div class="preview-stage" data-device={props.device}>
    <Frame {...props} />
  </div>
);

export function Preview({ project }: PaneProps) {
  const [first, second] = project.previews;
  const device = useSignal<Device>("desktop");
  const wantsTwo = useSignal(false);
  const showsTwo = wantsTwo.value && !narrow.value;
  return (
    <>
      <div class="previews">
        <section class="preview" aria-label="First user">
          <Toolbar preview={first}>
            <ViewOptions preview={first} device={device} wantsTwo={wantsTwo} />
          </Toolbar>
          <Stage project={project} preview={first} device={showsTwo ? "desktop" : device.value} />
        </section>
        {showsTwo && (
          <section class="preview" aria-label="Second user">
            <Toolbar preview={second} />
            <Stage project={project} preview={second} device="desktop" name="Second preview" />
          </section>
        )}
      </div>
      <Problems project={project} />
    </>
  );
}
