// The mouse, the keys and the focus, and what they open and close.
import type { Client } from "./app.ts";

const dialog = (open: string, steps: string, sees: string): Client => ({
  code: `const box = useRef();
    return <><button onClick={() => ${open}} {...watch("Open", "Focus")}>Open</button><Count />
      <dialog ref={box} {...watch("dialog", "Cancel")} onClose={() => log("closed", box.current.returnValue)}>
        <form method="dialog"><input aria-label="Name" {...watch("Name", "Focus")} /><button value="yes">Yes</button></form></dialog></>;`,
  steps,
  sees,
});

export const INPUT: Record<string, Client> = {
  "the events of a click": {
    code: `return <div {...watch("outer", "MouseEnter ClickCapture Click")}><button {...watch("A", "PointerDown MouseDown Focus PointerUp MouseUp Click MouseLeave Blur")}>A</button>
      <button onClick={(e) => { e.stopPropagation(); log(e instanceof MouseEvent, e instanceof KeyboardEvent, e.detail); }} {...watch("B", "MouseOver")}>B</button></div>;`,
    steps: "click A click B",
    sees: "A MouseLeave",
  },
  "a list that closes on blur": {
    code: `const [open, setOpen] = useState(false);
      return <><input aria-label="City" onFocus={() => setOpen(true)} onBlur={() => setOpen(false)} />{open && <button onClick={() => log("chosen")}>Oslo</button>}</>;`,
    steps: "fill City O click Oslo",
    sees: '"City" = "O"',
  },
  "a list that keeps the focus": {
    code: `const [open, setOpen] = useState(false);
      return <><input aria-label="City" onFocus={() => setOpen(true)} onBlur={() => setOpen(false)} />{open && <button onMouseDown={(e) => e.preventDefault()} onClick={() => log("chosen")}>Oslo</button>}</>;`,
    steps: "fill City O click Oslo",
    sees: "chosen",
  },
  "a menu that closes on a click outside": {
    code: `const [open, setOpen] = useState(false);
      useEffect(() => { if (!open) return; const close = () => setOpen(false); document.addEventListener("click", close); return () => document.removeEventListener("click", close); }, [open]);
      return <><button onClick={() => setOpen(true)}>Menu</button><p>Away</p>{open && <button onClick={() => log("item")}>Item</button>}</>;`,
    steps: "click Menu click Item click Menu click Away",
    sees: "item",
  },
  labels: {
    code: `return <><label for="a">First</label><input id="a" {...watch("a", "Focus Click")} /><label htmlFor="b">Second</label><input id="b" type="checkbox" />
      <label {...watch("label", "Click")}><span>Third</span><input type="checkbox" aria-label="c" /></label><label for="none">Fourth<input type="checkbox" aria-label="d" /></label></>;`,
    steps: "click First click Second click Third click Fourth",
    sees: '"c" (checked)',
  },
  "a button within a link": {
    code: 'return <a href="/landing" aria-label="Card"><button>Go</button></a>;',
    steps: "click Go",
    sees: "Landed",
  },
  "React's name for a key event": {
    code: `return <div onFocus={() => log("within")}><input aria-label="A" onKeyPress={(e) => log(e.key, e.nativeEvent ? "native" : "plain")} /></div>;`,
    steps: "click A press x press Escape",
    sees: { lakebed: "x plain", capsule: "within" },
  },
  "the fields of key events": {
    code: `const show = (e) => log(e.type, e.key, e.code, e.keyCode, e.shiftKey, e.ctrlKey);
      return <input aria-label="A" onKeyDown={show} onKeyPress={show} onKeyUp={show} />;`,
    steps: "click A press a press 1 press Space press ArrowUp press Shift+Enter press Escape",
    sees: "keydown a KeyA 65",
  },
  "keys that edit": {
    code: `return <><input aria-label="A" /><input aria-label="B" onKeyDown={(e) => /\\d/.test(e.key) && e.preventDefault()} /><input aria-label="C" defaultValue="old" onFocus={(e) => e.target.select()} /></>;`,
    steps: "fill A abc press Backspace press d fill B x press Control+a press y press 1 press Tab press n",
    sees: '"A" = "abd"',
  },
  "keys on the window": {
    code: `useEffect(() => { addEventListener("keydown", (e) => log("window", e.key, e.target.localName)); document.onkeyup = (e) => log("document", e.key); }, []);
      return <div onKeyDown={() => log("never")}>Game</div>;`,
    steps: "press ArrowLeft click Game press w",
    sees: "document w",
  },
  Tab: {
    code: `const at = (e) => log(e.target.id);
      return <div onFocusIn={at}><input id="a" aria-label="A" /><button id="off" disabled>Off</button><input id="unseen" class="hidden" /><span id="skipped" tabIndex={-1}>x</span>
        <a id="link" href="/">Link</a><div id="box" tabIndex={0}>Box</div><button id="end">End</button></div>;`,
    steps: "click A press Tab press Tab press Tab press Shift+Tab",
    sees: "> end\n> box",
  },
  "Enter and Space on controls": {
    code: `return <><input aria-label="A" /><button {...watch("button", "Click")}>B</button><input type="checkbox" aria-label="C" /><div role="button" tabIndex={0} {...watch("div", "Click")}>D</div><a href="#end" {...watch("link", "Click")}>E</a></>;`,
    steps:
      "click A press Tab press Enter press Space press Tab press Space press Enter press Tab press Enter press Tab press Space press Enter",
    sees: '"C" (checked)',
  },
  autoFocus: {
    code: `const [more, setMore] = useState(false);
      return <><input aria-label="A" autoFocus /><button onClick={() => setMore(true)}>Edit</button>{more && <input aria-label="B" autoFocus />}</>;`,
    steps: "press a click Edit press b",
    sees: '"A" = "a"',
  },
  "autoFocus on fields that come later": {
    code: `const [edits, setEdits] = useState(0);
      return edits % 2 ? <input aria-label="A" autoFocus onKeyDown={(e) => { log(e.key); if (e.key === "Escape") setEdits(edits + 1); }} /> : <button onClick={() => setEdits(edits + 1)}>Edit</button>;`,
    steps: "click Edit press Escape click Edit press b",
    sees: "Escape",
  },
  "focus from a script": {
    code: `const [field, plain, unseen] = [useRef(), useRef(), useRef()];
      useEffect(() => { for (const { current } of [field, plain, unseen]) current.focus(); log(document.activeElement.id); }, []);
      return <><input id="a" aria-label="A" ref={field} /><div id="b" ref={plain}>B</div><input id="c" hidden ref={unseen} /></>;`,
    steps: "press x",
    sees: '"A" = "x"',
  },
  "a field that leaves with the focus": {
    code: `const [editing, setEditing] = useState(true);
      return editing ? <div><input aria-label="A" onKeyDown={(e) => e.key === "Escape" && setEditing(false)} {...watch("A", "Change Blur")} /></div> : <p>Done</p>;`,
    steps: "fill A x press Escape",
    sees: "Done",
  },
  "a field that each render makes anew": {
    code: `const [name, setName] = useState("");
      const Field = () => <input aria-label="A" value={name} onInput={(e) => setName(e.target.value)} />;
      return <Field />;`,
    steps: "click A press a press b",
    sees: '"A" = "a"',
  },
  "a field that is disabled for a while": {
    code: `const [busy, setBusy] = useState(false);
      const send = (e) => { e.preventDefault(); setBusy(true); setTimeout(() => setBusy(false), 200); };
      return <form onSubmit={send}><input aria-label="A" disabled={busy} {...watch("A", "Blur")} /></form>;`,
    steps: "fill A x press Enter wait 400 press y",
    sees: '"A" = "x"',
  },
  "a dialog's form": dialog("box.current.showModal()", "click Open fill Name Ann click Yes", "closed yes"),
  "Escape in a modal dialog": dialog("box.current.showModal()", "click Open press Escape click More", "dialog Cancel"),
  "Escape in a plain dialog": dialog("box.current.show()", "click Open press Escape click More", 'button "Yes"'),
  "what is behind a modal dialog": dialog("box.current.showModal()", "click Open click More", "refused"),
  "showModal on an open dialog": dialog(
    "{ box.current.open = true; box.current.showModal(); }",
    "click Open",
    "1 uncaught",
  ),
  "a closed dialog with a display class": {
    code: 'return <><dialog class="flex">Always</dialog><dialog class="open:flex">Never</dialog><p>Page</p></>;',
    steps: "",
    sees: "Always",
  },
  details: {
    code: `const show = (e) => log(e.target.id, e.target.open);
      return <><details id="a" name="faq" open onToggle={show}><summary>One</summary><p>First</p></details><details id="b" name="faq" onToggle={show}><summary>Two</summary><p>Second</p></details>
        <details><summary>Three</summary>Bare text</details></>;`,
    steps: "click Two",
    sees: "Second",
  },
  popovers: {
    code: `return <><button popovertarget="a">One</button><div id="a" popover="auto" onToggle={(e) => log(e.newState)}>First</div><button popovertarget="b">Two</button><div id="b" popover="auto">Second</div><p>Away</p></>;`,
    steps: "click One press Escape click One click Away click Two",
    sees: "Second",
  },
  "classes that hide": {
    code: `return ["hidden", "hidden md:block", "md:hidden", "md:hidden lg:flex", "max-md:hidden", "hidden max-md:block", "hidden print:block", "print:hidden", "hidden 2xl:block", "invisible", "overflow-hidden"]
      .map((names) => <p class={names}>{names}</p>);`,
    steps: "",
    sees: "md:hidden lg:flex",
  },
  "alert, confirm and prompt": {
    code: 'return <button onClick={() => { alert("Hi"); log(confirm("Sure?"), prompt("Name?", "Ann")); }}>Ask</button>;',
    steps: "click Ask",
    sees: "true Ann",
  },
};
