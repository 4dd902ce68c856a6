import { signal } from "@preact/signals";
import type { CommandReport, DeployBody, ProjectDetail, ProjectState } from "../../protocol/api.ts";
import type { ProjectEvent } from "../../protocol/chat.ts";
import { ChatStore } from "../chat/chat-store.ts";
import { api, failedWith, messageOf } from "../lib/api.ts";
import { navigate, projectPath, route } from "../lib/router.ts";
import { Task } from "../lib/task.ts";
import { PreviewStore } from "../preview/preview-store.ts";
import { listen } from "./event-socket.ts";

const MAX_QUOTED_CHARACTERS = 8000;

/** An open project: its state as the socket tells it, and its commands. */
export class ProjectStore {
  readonly id: string;
  readonly state = signal<ProjectState>();
  readonly previewUrl = signal<string>();
  /** Why the project could not be opened. */
  readonly problem = signal<string>();
  readonly offline = signal(false);
  readonly building = new Task();
  readonly chat: ChatStore;
  readonly preview: PreviewStore;
  readonly #path: string;

  constructor(id: string) {
    this.id = id;
    this.#path = `/projects/${id}`;
    this.chat = new ChatStore(id);
    this.preview = new PreviewStore(this.rerun);
  }

  /** Follows the project until the returned function is called. */
  open(): () => void {
    const close = listen(`/v1${this.#path}/events?chat=${this.chat.id}`, {
      event: (event) => this.#apply(event),
      up: () => {
        this.offline.value = false;
        refresh();
      },
      down: () => {
        this.offline.value = true;
        // A refused socket does not say why, and a request does.
        refresh();
      },
    });
    const refresh = async () => {
      try {
        this.previewUrl.value = (await api<ProjectDetail>("GET", this.#path)).previewUrl;
        this.problem.value = undefined;
      } catch (error) {
        this.problem.value = messageOf(error);
        if (failedWith(error, "not_found")) close();
      }
    };
    return close;
  }

  #apply(event: ProjectEvent): void {
    if (event.type === "chat") this.chat.replace(event.page);
    if (event.type === "items") this.chat.applyItems(event.items, event.removed);
    if (event.type === "run") this.chat.applyRun(event.run);
    if (event.type !== "project") return;
    const { build } = event.project;
    const earlier = this.state.value;
    this.state.value = event.project;
    if (build?.serving !== earlier?.build?.serving) this.preview.clearErrors();
    if (build) this.building.error.value = undefined;
    else this.rerun();
  }

  /** Builds, and starts the app again. */
  readonly rerun = (): Promise<void> =>
    this.building.run(async () => {
      const served = () => this.state.value?.build?.serving;
      const before = served();
      const { ok } = await api<CommandReport>("POST", `${this.#path}/commands/build`);
      // Preview reloads itself for a new build.
      if (ok && served() === before) this.preview.reload();
    });

  deploy(body: DeployBody): Promise<CommandReport> {
    return api("POST", `${this.#path}/commands/deploy`, { body });
  }

  setAllowedHosts(hosts: string[]): Promise<void> {
    return api("PUT", `${this.#path}/allowed-hosts`, { body: { hosts } });
  }

  async resetPreview(): Promise<void> {
    await api("POST", `${this.#path}/preview/reset`);
    this.preview.reload();
  }

  /** Asks the agent to fix something. `output` may come from the app, so it is quoted line by line. */
  askToFix(what: string, output: string): Promise<void> {
    const quoted = output.trim().slice(0, MAX_QUOTED_CHARACTERS).replace(/^/gm, "> ");
    // On a phone this brings the chat forward. On a wide screen Preview stays beside it.
    if (route.value.tab === "preview") navigate(projectPath(this.id));
    return this.chat.ask(`${what} Find the cause and fix it.\n\n${quoted}`);
  }
}
