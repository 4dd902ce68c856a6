import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { SessionReply } from "../../protocol/frame.ts";
import type { PreviewCommand, PreviewNotice } from "../../protocol/preview-messages.ts";
import { Loading, Placeholder } from "../components/placeholder.tsx";
import { api, messageOf } from "../lib/api.ts";
import { AppFrame, isFromFrame } from "../preview/app-frame.tsx";
import type { PaneProps } from "../project/project-store.ts";

async function askAuth(previewUrl: string, route: string, body: object): Promise<SessionReply> {
  const response = await fetch(`${previewUrl}__lakebed/auth/${route}`, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`Preview answered ${response.status}. Load the page again`);
  return response.json();
}

/** Gives the path of a copy that has Preview's guest, or an app whose rows are each user's own would look empty. */
async function openCopy(id: string, version: string, data: boolean, original: string | undefined): Promise<string> {
  const { previewUrl } = await api("POST /v1/projects/{id}/versions/{version}/preview", {
    id,
    version,
    body: { data },
  });
  if (original) {
    const { userId } = (await askAuth(original, "session", { onlyAsks: true })).auth;
    await askAuth(previewUrl, "test-guest", { userId });
  }
  return previewUrl;
}

/** A version, running on a copy of the data, as the user that Preview has. */
export function VersionApp({ project, version, withData }: PaneProps & { version: string; withData: boolean }) {
  const outcome = useSignal<{ url?: string; error?: string }>({});
  const frame = useRef<HTMLIFrameElement>(null);
  useEffect(() => {
    const original = project.state.value?.build?.serving ? project.previewUrl.value : undefined;
    openCopy(project.id, version, withData, original)
      .then(
        (url) => ({ url }),
        (error) => ({ error: messageOf(error) }),
      )
      .then((value) => {
        outcome.value = value;
      });

    const name = project.previews[0].user.value;
    function onFirstState(event: MessageEvent<PreviewNotice>) {
      if (!isFromFrame(event, frame.current) || event.data.type !== "state") return;
      removeEventListener("message", onFirstState);
      if (event.data.user === name) return;
      frame.current?.contentWindow?.postMessage({ type: "user", name } satisfies PreviewCommand, event.origin);
    }
    addEventListener("message", onFirstState);
    return () => removeEventListener("message", onFirstState);
  }, []);
  const { url, error } = outcome.value;
  if (error) return <Placeholder title="This version cannot be shown" text={error} />;
  if (!url) return <Loading label="Building this version" />;
  return (
    <div class="preview-stage" data-device="desktop">
      <AppFrame frame={frame} title="This version" src={url} />
    </div>
  );
}
