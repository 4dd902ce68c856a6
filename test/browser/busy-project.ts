import type { Locator, Page } from "@playwright/test";
import { type ModelRequest, readFile, writeFile } from "../support/scripted-model.ts";
import { composer, expect } from "./builder-agent.ts";
import { button } from "./builder-page.ts";
import { anotherTab, lines, typeAt } from "./code-page.ts";

export const FILE = "a.txt";

/** Another actor may take a button away at any moment. */
export async function pressIfThere(buttons: Locator) {
  const first = buttons.first();
  if (await first.isVisible()) await first.click({ timeout: 2000 }).catch(() => {});
}

/** A project with one file that everyone writes to. Each text is a word that no other has. */
export class BusyProject {
  /** What was typed into the editor, or acknowledged as written to the file. */
  readonly fileWords: string[] = [];
  /** What was typed into the chat. */
  readonly chatWords: string[] = [];
  readonly tabs: Page[] = [];
  /** What becomes of each tab's writes: "works", "isDown" or "losesReplies". */
  readonly network = ["works", "works"];
  readonly product;
  readonly project;
  #words = 0;
  #gate = Promise.withResolvers();

  constructor(product, project) {
    this.product = product;
    this.project = project;
  }

  newWord(list: string[] = []): string {
    list.push(`w${++this.#words}w`);
    return list.at(-1);
  }

  get(route: string) {
    return this.product.owner.json("GET", this.project.path + route);
  }

  /** Opens a tab, in place of the one that had this number. */
  async openTab(index: number, beside: Page) {
    await this.tabs[index]?.close();
    this.tabs[index] = await anotherTab(beside);
    await this.tabs[index].route(/\/(files\/|messages|runs\/)/, async (route) => {
      const network = route.request().method() === "GET" ? "works" : this.network[index];
      if (network === "losesReplies") await route.fetch().catch(() => {});
      await (network === "works" ? route.continue() : route.abort()).catch(() => {});
    });
  }

  async type(tab: Page, line: number) {
    await typeAt(tab, line, `${this.newWord(this.fileWords)} `);
  }

  async compose(tab: Page) {
    // Tabs share the chat's draft, and a person takes longer to change tabs than the draft does, or a send.
    for (const other of this.tabs.filter((each) => each !== tab))
      await expect(button(other, "Send").and(other.locator("[aria-disabled]"))).toBeHidden();
    const drafts = () => Promise.all(this.tabs.map((each) => composer(each).inputValue()));
    await expect.poll(async () => new Set(await drafts()).size).toBe(1);
    await composer(tab).press("Control+End");
    await tab.keyboard.insertText(` ${this.newWord(this.chatWords)}`);
  }

  async send(tab: Page) {
    await this.compose(tab);
    await pressIfThere(button(tab, "Send"));
  }

  /** The model. A turn reads the file and replaces all of it, and waits for `letAgentGo` before it writes or ends. */
  readonly reply = ({ messages }: ModelRequest) => {
    const [before, last] = [messages.at(-2), messages.at(-1)];
    const pause = this.#gate.promise;
    if (last.role === "tool" && before.text === "Reading") {
      const word = this.newWord();
      return { text: word, pause, calls: [writeFile(FILE, lines({ 4: word }))] };
    }
    if (last.role !== "tool" || !last.text.startsWith("Wrote")) return { text: "Reading", calls: [readFile(FILE)] };
    this.fileWords.push(before.text);
    return { text: "Done", pause };
  };

  letAgentGo() {
    this.#gate.resolve(undefined);
    this.#gate = Promise.withResolvers();
  }

  /** The file, and what each version changed in it. */
  async fileAndHistory(): Promise<string> {
    const file = await this.project.read(FILE);
    const { versions } = await this.get("/versions");
    return file + JSON.stringify(await Promise.all(versions.map(({ id }) => this.get(`/versions/${id}/diff`))));
  }

  /** Every message that the chat still shows, queued or not. */
  async runs() {
    const runs = [];
    for (let before = ""; before !== null; ) {
      const page = await this.get(`/chats/main?before=${before}`);
      runs.push(...page.runs.filter(({ withdrawn }) => !withdrawn));
      before = page.before;
    }
    return runs;
  }
}
