import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { diff, unifiedMergeView } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Diagnostic } from "../../protocol/diagnostics.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { languageOf } from "./languages.ts";

/** Ctrl/Cmd+Enter is the page's. Tab is left alone too, so that the keyboard can leave. */
const KEYS = [
  ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
  ...historyKeymap,
  ...searchKeymap,
  ...lintKeymap,
];

const DIFF_LIMITS = { timeout: 200 };

export type Place = Pick<Diagnostic, "line" | "column">;

/** CodeMirror on one file. */
export class Editor {
  readonly view: EditorView;
  readonly #comparison = new Compartment();
  #isComparing = false;
  #scroll: ReturnType<EditorView["scrollSnapshot"]> | undefined;

  /** `onEdit` follows the person's changes, and not `follow`'s. */
  constructor(path: string, text: string, onEdit: (text: string) => void) {
    this.view = new EditorView({
      doc: text,
      extensions: [
        EditorView.cspNonce.of(document.getElementById("style-nonce")?.nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": `Code of ${path}`, tabindex: "0" }),
        // A carriage return that is still in the text is the file's own, and stays.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
        [lineNumbers(), highlightActiveLineGutter(), lintGutter(), EditorView.lineWrapping],
        [history(), indentOnInput(), bracketMatching(), closeBrackets(), keymap.of(KEYS)],
        [languageOf(path.slice(path.lastIndexOf(".") + 1)) ?? [], syntaxHighlighting(classHighlighter)],
        conflictMarkers,
        this.#comparison.of([]),
        EditorView.updateListener.of(({ transactions }) => {
          if (transactions.some((step) => step.docChanged && !step.annotation(Transaction.remote))) onEdit(this.text);
        }),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  get cursor(): Place {
    const { doc, selection } = this.view.state;
    const { number, from } = doc.lineAt(selection.main.head);
    return { line: number, column: selection.main.head - from + 1 };
  }

  /** Shows the editor in `host`, scrolled as it was when the function that this returned was last called. */
  mount(host: Element): () => void {
    host.append(this.view.dom);
    if (this.#scroll) this.view.dispatch({ effects: this.#scroll });
    return () => {
      this.#scroll = this.view.scrollSnapshot();
    };
  }

  /** Takes someone else's text by the smallest changes, so that the cursor and the scroll stay. */
  follow(text: string): void {
    const changes = diff(this.text, text, DIFF_LIMITS).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    this.view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
  }

  /** Shows how the text differs from `theirs`, with a choice at each difference. */
  compareWith(theirs: string | undefined): void {
    if (this.#isComparing) this.view.dispatch({ effects: this.#comparison.reconfigure([]) });
    this.#isComparing = theirs !== undefined;
    if (theirs === undefined) return;
    const mergeControls = (type: "accept" | "reject", onclick: (event: MouseEvent) => void) =>
      Object.assign(document.createElement("button"), {
        className: "button plain",
        textContent: type === "accept" ? "Mine" : "Theirs",
        onclick,
      });
    const comparison = unifiedMergeView({ original: theirs, mergeControls, diffConfig: DIFF_LIMITS });
    this.view.dispatch({ effects: this.#comparison.reconfigure(comparison) });
  }

  #offsetOf({ line, column }: Place): number {
    const { doc } = this.view.state;
    const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    return Math.min(from + column - 1, to);
  }

  showDiagnostics(diagnostics: Diagnostic[]): void {
    const { state } = this.view;
    const marks = diagnostics.map((found) => {
      const from = this.#offsetOf(found);
      const to = Math.max(state.wordAt(from)?.to ?? 0, Math.min(from + 1, state.doc.lineAt(from).to));
      return { from, to, severity: found.severity, message: found.message };
    });
    this.view.dispatch(setDiagnostics(state, marks));
  }

  goTo(place: Place): void {
    const anchor = this.#offsetOf(place);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }
}
