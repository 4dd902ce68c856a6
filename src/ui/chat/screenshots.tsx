import { useSignal } from "@preact/signals";
import type { Screenshot } from "../../protocol/browser.ts";
import { urlOf } from "../lib/api.ts";

function Picture({ projectId, screenshot }: { projectId: string; screenshot: Screenshot }) {
  const isGone = useSignal(false);
  const { id, path, user, width } = screenshot;
  const url = urlOf("GET /v1/projects/{id}/screenshots/{screenshotId}", { id: projectId, screenshotId: id });
  const caption = `${user === "guest" ? "Guest" : user}, ${width} px`;
  function markGone() {
    isGone.value = true;
  }
  return (
    <li class={width < 768 ? "narrow" : "wide"}>
      {isGone.value ? (
        <small class="gone">Not kept</small>
      ) : (
        <a href={url} target="_blank" rel="noopener">
          <img src={url} alt={`Screenshot of ${path}: ${caption}`} loading="lazy" onError={markGone} />
        </a>
      )}
      <small aria-hidden="true">{caption}</small>
    </li>
  );
}

/** What the real browser saw. Each opens at its full size. */
export function Screenshots({ projectId, screenshots = [] }: { projectId: string; screenshots?: Screenshot[] }) {
  if (screenshots.length === 0) return null;
  return (
    <ul class="screenshots" aria-label="Screenshots">
      {screenshots.map((screenshot, index) => (
        <Picture key={index} projectId={projectId} screenshot={screenshot} />
      ))}
    </ul>
  );
}
