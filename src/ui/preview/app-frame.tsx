import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { FRAME_FEATURES } from "../../protocol/frame.ts";
import type { PreviewNotice } from "../../protocol/preview-messages.ts";
import { Loading } from "../components/placeholder.tsx";

interface AppFrameProps {
  title: string;
  src: string;
  name?: string;
  frame?: { current: HTMLIFrameElement | null };
}

/** The app's own frame can post here too, but it is another window and its origin is opaque. */
export const isFromFrame = ({ source, origin }: MessageEvent, frame: HTMLIFrameElement | null): boolean =>
  origin === location.origin && source !== null && source === frame?.contentWindow;

/** A Preview's trusted page, covered until it has something to show. */
export function AppFrame({ frame: given, ...attributes }: AppFrameProps) {
  const own = useRef<HTMLIFrameElement>(null);
  const frame = given ?? own;
  const isLoading = useSignal(true);

  useLayoutEffect(() => {
    function receive(event: MessageEvent<PreviewNotice>) {
      if (isFromFrame(event, frame.current) && event.data.type === "loading") isLoading.value = event.data.on;
    }
    addEventListener("message", receive);
    return () => removeEventListener("message", receive);
  }, [frame]);

  // A refusal, or the browser's own error page, runs no script that could say that it is there.
  function showFailure() {
    if (!frame.current?.contentDocument?.scripts.length) isLoading.value = false;
  }

  return (
    <>
      {/* No sandbox here: this is the trusted page, which keeps the app inside it off this origin. */}
      <iframe {...attributes} ref={frame} allow={FRAME_FEATURES} onLoad={showFailure} />
      {isLoading.value && (
        <div class="preview-cover">
          <Loading label="Loading the app" />
        </div>
      )}
    </>
  );
}
