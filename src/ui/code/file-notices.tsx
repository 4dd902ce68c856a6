import { Button } from "../components/button.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import type { CodeStore } from "./code-store.ts";
import { moveEdits } from "./file-actions.ts";
import type { OpenFile } from "./open-file.ts";

interface NoticeProps {
  code: CodeStore;
  file: OpenFile;
}

const REPLACED = "This file was replaced elsewhere with one that is not text, so your edits are not saved.";

const CLASHES = {
  text: "Lines that you edited were changed elsewhere, so your edits are not saved. Their lines are red, and yours green. The choice is only about those lines.",
  missing: "This file was moved or deleted elsewhere, so your edits are not saved. Saving them makes it again.",
  picture: REPLACED,
  other: REPLACED,
};

function ClashNotice({ code, file }: NoticeProps) {
  const kind = file.clash.value?.kind;
  if (!kind) return null;
  const choices = (
    <div class="row wraps">
      <Button onClick={file.takeTheirs}>{kind === "missing" ? "Let it go" : "Use theirs"}</Button>
      {kind !== "text" && <Button onClick={() => moveEdits(code, file)}>Move my edits</Button>}
      <Button variant="primary" onClick={file.keepMine}>
        Save mine
      </Button>
    </div>
  );
  return (
    <Notice tone="danger" action={choices}>
      {CLASHES[kind]}
      {file.waiting.value.length > 0 && " More of your unsaved edits to this file come next."}
    </Notice>
  );
}

function SetAsideNotice({ code, file }: NoticeProps) {
  const draft = code.setAside.newestOf(file.path);
  if (!draft || file.isStuck.value) return null;
  const discard = () => code.setAside.remove(draft);
  const undo = () => {
    discard();
    file.resume(draft);
  };
  const choices = (
    <div class="row wraps">
      <Button onClick={discard}>Discard them</Button>
      <Button onClick={undo}>Undo</Button>
    </div>
  );
  return (
    <Notice tone="info" action={choices}>
      Edits of yours to this file were set aside. They are kept in this browser.
    </Notice>
  );
}

/** Why a file is not saved, and what can be done about it. */
export function FileNotices({ code, file }: NoticeProps) {
  const isStuck = file.isStuck.value;
  const remedies = (
    <div class="row wraps">
      {isStuck && !file.clash.value && <Button onClick={file.takeTheirs}>Set my edits aside</Button>}
      <Button onClick={file.refresh}>Try again</Button>
    </div>
  );
  return (
    <>
      <ClashNotice code={code} file={file} />
      <Problem text={file.problem.value} action={remedies} />
      {isStuck && code.drafts.unkept.value.length > 0 && (
        <Notice tone="warning">
          This browser has no room to keep your edits. Keep this tab open until they are saved.
        </Notice>
      )}
      <SetAsideNotice code={code} file={file} />
    </>
  );
}
