import { Copy, Download, LogOut, Pencil, Trash2 } from "lucide-preact";
import { clip } from "../../lib/words.ts";
import type { ListedProject } from "../../protocol/api.ts";
import { myId } from "../account/session.ts";
import { ask } from "../components/ask.tsx";
import type { MenuItem } from "../components/menu.tsx";
import { api, download, urlOf } from "../lib/api.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { forgetStored } from "../lib/stored.ts";
import { StillCharged } from "../payments/still-charged.tsx";

export const deleteProject = (id: string): Promise<void> =>
  api("DELETE /v1/projects/{id}", { id }).then(() => forgetStored(id));

/** What can be done to a whole project. `onChange` follows a rename, and `onGone` a deletion or a departure. */
export function projectActions(
  { id, name, role }: ListedProject,
  onChange: () => unknown,
  onGone = onChange,
): MenuItem[] {
  const rename = () =>
    ask({
      title: "Rename the project",
      field: { label: "Name", initial: name },
      action: "Rename",
      run: (typed) => api("PATCH /v1/projects/{id}", { id, body: { name: typed } }).then(onChange),
    });
  const duplicate = () =>
    ask({
      title: "Duplicate the project",
      text: "The copy has the files. Chats, versions, secrets, data and the GitHub link stay with the original.",
      field: { label: "Name", initial: `${clip(name, 90)} (copy)` },
      action: "Duplicate",
      async run(typed) {
        const copy = await api("POST /v1/projects/{id}/duplicate", { id, body: { name: typed } });
        navigate(projectPath(copy.id));
      },
    });
  const remove = () =>
    ask({
      title: `Delete ${name}?`,
      text: (
        <>
          Its files, chats and versions are erased for every member, and so are its live app and that app's data. This
          cannot be undone. A repository on GitHub and an app on Lakebed stay.
          <StillCharged id={id} />
        </>
      ),
      action: "Delete for good",
      danger: true,
      run: () => deleteProject(id).then(onGone),
    });
  const leave = () =>
    ask({
      title: `Leave ${name}?`,
      text: "You will need a new invitation to come back.",
      action: "Leave",
      danger: true,
      run: () => api("DELETE /v1/projects/{id}/members/{member}", { id, member: myId() ?? "" }).then(onGone),
    });
  return [
    ...(role === "owner" ? [{ icon: Pencil, label: "Rename", run: rename }] : []),
    { icon: Copy, label: "Duplicate", run: duplicate },
    { icon: Download, label: "Download as zip", run: () => download(urlOf("GET /v1/projects/{id}/export", { id })) },
    role === "owner" ? { icon: Trash2, label: "Delete", run: remove } : { icon: LogOut, label: "Leave", run: leave },
  ];
}
