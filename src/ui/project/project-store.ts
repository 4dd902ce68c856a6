import { signal } from "@preact/signals";
import type { Role } from "../../protocol/accounts.ts";
import type { ProjectState } from "../../protocol/api.ts";
import { MAIN_CHAT } from "../../protocol/chat-rules.ts";
import type { ProjectEvent } from "../../protocol/events.ts";
import type { PickedElement } from "../../protocol/preview-messages.ts";
import { ChatStore } from "../chat/chat-store.ts";
import { api, failedWith, messageOf, urlOf } from "../lib/api.ts";
import { coalesced } from "../lib/coalesced.ts";
import { Resource } from "../lib/resource.ts";
import { navigate, projectPath } from "../lib/router.ts";
import { narrow } from "../lib/screen.ts";
import { Task } from "../lib/task.ts";
import { PreviewStore } from "../preview/preview-store.ts";
import { SelectedElement } from "../preview/selected-element.ts";
import { Deployment } from "../publish/deployment.ts";
import { listen } from "./event-socket.ts";

const MAX_QUOTED_CHARACTERS = 8000;
const MAX_PICKED = 8;

/** An open project: its state as the socket tells it, and its commands. */
export class ProjectStore {
  readonly id: string;
  readonly state = signal<ProjectState>();
  readonly previewUrl = signal<string>();
  readonly role = signal<Role>("member");
  /** Why the project could not be opened. */
  readonly problem = signal<string>();
  readonly offline = signal(false);
  readonly building = new Task();
  /** Each grows when its subject changes, and after a reconnection. */
  readonly revisions = {
    files: signal(0),
    git: signal(0),
    versions: signal(0),
    chats: signal(0),
    members: signal(0),
    grants: signal(0),
  };
  /** Elements of Preview that the next message is about. */
  readonly picked = signal<SelectedElement[]>([]);
  /** The runs whose changes have been taken back. */
  readonly undone: Resource<{ runIds: string[] }>;
  readonly deployment: Deployment;
  /** Preview, and the second user's beside it. */
  readonly previews: [PreviewStore, PreviewStore];
  /** The editor keeps unsaved edits in this browser, under names that start with this. */
  readonly draftPrefix: string;
  /** Saves what the editor has not saved yet, or throws. */
  saveEdits = async (): Promise<void> => {};
  readonly #chat;

  constructor(id: string) {
    this.id = id;
    this.draftPrefix = `unsaved:${id}:`;
    this.undone = new Resource(() => api("GET /v1/projects/{id}/versions/undone", { id }));
    this.#chat = signal(new ChatStore(id, MAIN_CHAT));
    this.deployment = new Deployment(id, () => this.saveEdits());
    const handlers = { rebuild: this.rerun, pick: (element: PickedElement) => this.#pick(element) };
    this.previews = [new PreviewStore(handlers), new PreviewStore(handlers, "Bob")];
  }

  get chat(): ChatStore {
    return this.#chat.value;
  }

  /** Follows the project and one of its chats, until the returned function is called. */
  open(chatId: string): () => void {
    if (this.#chat.peek().id !== chatId) this.#chat.value = new ChatStore(this.id, chatId);
    const url = urlOf("GET /v1/projects/{id}/events", { id: this.id, query: { chat: chatId } });
    const close = listen<ProjectEvent>(url, {
      event: (event) => this.#apply(event),
      up: () => {
        this.offline.value = false;
        for (const revision of Object.values(this.revisions)) revision.value++;
        if (this.problem.value) refresh();
      },
      down: () => {
        this.offline.value = true;
        // A refused socket does not say why, and a request does.
        refresh();
      },
    });
    const refresh = async () => {
      try {
        const { previewUrl, role, ...state } = await api("GET /v1/projects/{id}", { id: this.id });
        this.previewUrl.value = previewUrl;
        this.role.value = role;
        this.state.value ??= state;
        this.problem.value = undefined;
      } catch (error) {
        this.problem.value = messageOf(error);
        if (!failedWith(error, "not_found")) return;
        this.state.value = undefined;
        close();
      }
    };
    refresh();
    const unsubscribe = this.revisions.versions.subscribe(() => this.undone.load());
    return () => {
      unsubscribe();
      close();
    };
  }

  #apply(event: ProjectEvent): void {
    if (event.type === "chat") this.chat.replace(event.page);
    else if (event.type === "items") this.chat.applyItems(event.items, event.removed);
    else if (event.type === "run") this.chat.applyRun(event.run);
    else if (event.type === "deploy") this.deployment.note(event.step, event.state);
    else if (event.type === "project") this.#adopt(event.project);
    else this.revisions[event.type].value++;
  }

  #adopt(state: ProjectState): void {
    this.state.value = state;
    if (state.build) this.building.error.value = undefined;
    else this.build();
  }

  #pick(element: PickedElement): void {
    const others = this.picked.value.filter((other) => !other.is(element));
    this.picked.value = [...others, new SelectedElement(this, element)].slice(-MAX_PICKED);
    this.showChat();
  }

  /** On a phone this brings the chat forward. On a wide screen it is always there. */
  showChat(): void {
    if (narrow.value) navigate(projectPath(this.id));
  }

  /** Preview reloads itself for a new build. */
  readonly build = coalesced(() =>
    this.building.run(() => api("POST /v1/projects/{id}/commands/build", { id: this.id })),
  );

  /** Saves, builds, and starts the app again. */
  readonly rerun = async (): Promise<void> => {
    const before = this.state.value?.build?.serving;
    const unsaved = await this.saveEdits().catch(messageOf);
    if (unsaved) this.building.error.value = unsaved;
    else await this.build();
    const after = this.state.value?.build;
    if (after?.ok && after.serving === before) for (const preview of this.previews) preview.reload();
  };

  setAllowedHosts(hosts: string[]): Promise<void> {
    return api("PUT /v1/projects/{id}/allowed-hosts", { id: this.id, body: { hosts } });
  }

  /** Adds to the list as the server has it, since this page may have missed a change. */
  async allowHosts(hosts: string[]): Promise<void> {
    const { allowedHosts } = await api("GET /v1/projects/{id}", { id: this.id });
    await this.setAllowedHosts([...new Set([...allowedHosts, ...hosts])]);
  }

  setSecret(name: string, value: string): Promise<void> {
    return api("PUT /v1/projects/{id}/secrets/{name}", { id: this.id, name, body: { value } });
  }

  async resetPreview(): Promise<void> {
    await api("POST /v1/projects/{id}/preview/reset", { id: this.id });
    for (const preview of this.previews) preview.reload();
  }

  /** Sends a message for a button, such as Fix. */
  ask(...message: Parameters<ChatStore["send"]>): Promise<void> {
    const { chat } = this;
    return chat.asking.run(() => this.saveEdits().then(() => chat.send(...message)));
  }

  /** Asks the agent to fix something. `output` may come from the app, so it is quoted line by line. */
  askToFix(what: string, output: string): Promise<void> {
    const quoted = output.trim().slice(0, MAX_QUOTED_CHARACTERS).replace(/^/gm, "> ");
    this.showChat();
    return this.ask(`${what} Find the cause and fix it.\n\n${quoted}`);
  }
}

/** State of a pane that outlasts the pane's being hidden, made when it is first needed. */
export function perProject<Store>(make: (project: ProjectStore) => Store): (project: ProjectStore) => Store {
  const stores = new WeakMap<ProjectStore, Store>();
  return (project) => {
    const store = stores.get(project) ?? make(project);
    stores.set(project, store);
    return store;
  };
}

export interface PaneProps {
  project: ProjectStore;
}
