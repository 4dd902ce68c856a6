// git's conflict markers in the editor: each side is tinted, and buttons above it choose what stays.
import { type EditorState, type Range, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

const CONFLICT = /^<{7} .*\n([\s\S]*?)^={7}\r?\n([\s\S]*?)^>{7} .*\n?/gm;

class Choices extends WidgetType {
  readonly #conflict: RegExpExecArray;

  constructor(conflict: RegExpExecArray) {
    super();
    this.#conflict = conflict;
  }

  toDOM(view: EditorView): HTMLElement {
    const { 0: whole, 1: mine = "", 2: theirs = "", index: from } = this.#conflict;
    const bar = Object.assign(document.createElement("div"), { className: "conflict-choices" });
    for (const [textContent, insert] of Object.entries({
      "Keep mine": mine,
      "Keep GitHub's": theirs,
      "Keep both": mine + theirs,
    })) {
      const onclick = () => view.dispatch({ changes: { from, to: from + whole.length, insert }, userEvent: "input" });
      bar.append(Object.assign(document.createElement("button"), { className: "button plain", textContent, onclick }));
    }
    return bar;
  }
}

function decorate({ doc }: EditorState): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  for (const conflict of doc.toString().matchAll(CONFLICT)) {
    ranges.push(Decoration.widget({ widget: new Choices(conflict), block: true, side: -1 }).range(conflict.index));
    const first = doc.lineAt(conflict.index).number;
    const middle = first + (conflict[1] ?? "").split("\n").length;
    for (let line = first; line <= doc.lineAt(conflict.index + conflict[0].length - 1).number; line++)
      ranges.push(
        Decoration.line({ class: line < middle ? "conflict-mine" : "conflict-theirs" }).range(doc.line(line).from),
      );
  }
  return Decoration.set(ranges, true);
}

export const conflictMarkers = StateField.define({
  create: decorate,
  update: (decorations, { docChanged, state }) => (docChanged ? decorate(state) : decorations),
  provide: (field) => EditorView.decorations.from(field),
});
