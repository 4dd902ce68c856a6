// What forms check, and what they send.
import type { Client } from "./app.ts";

/** Sends the form once with each value, and logs which of the field's rules it breaks. */
const tries = (field: string, values: string[], sees: string): Client => ({
  code: `const why = ({ target: { validity } }) => log("invalid", ...["valueMissing", "typeMismatch", "patternMismatch", "tooShort", "rangeUnderflow", "rangeOverflow", "stepMismatch", "customError"].filter((name) => validity[name]));
    return <form onSubmit={sent}><input name="a" aria-label="A" onInvalid={why} ${field} /><button>Send</button></form>;`,
  steps: values.map((value) => `fill A '${value}' click Send`).join(" "),
  sees,
});

export const FORMS: Record<string, Client> = {
  "a required field": tries("required", ["", " ", "x"], "valueMissing"),
  "a required that is false": tries("required={false} readOnly={false}", [""], "sent a="),
  "an email field": tries('type="email"', ["ann", "a@b", "a@b..c", "a b@c.d", "a,b@c.d", " a@b.test "], "a=a@b.test"),
  "a URL field": tries('type="url"', ["example.test", "https://example.test"], "typeMismatch"),
  "a pattern": tries('pattern="[0-9]{3}"', ["12", "1234", "123"], "patternMismatch"),
  "a pattern that a browser cannot read": tries('pattern="[a-z-]+"', ["123"], "sent a=123"),
  minLength: tries("minLength={3}", ["", "ab", "abc"], "tooShort"),
  "a price with no step": tries('type="number" min={1} max={20}', ["9.99", "0", "21", "9"], "stepMismatch"),
  "a price with a step": tries('type="number" min={0} step="0.01"', ["19.99", "0.001"], "sent a=19.99"),
  "a date's limits": tries('type="date" min="2030-01-01"', ["2029-12-31", "2030-01-01"], "rangeUnderflow"),
  "a time's step": tries('type="time" min="09:00" step={900}', ["09:10", "09:15"], "stepMismatch"),
  "a custom validity": tries(
    'onInput={(e) => e.target.setCustomValidity(e.target.value === "bad" ? "No" : "")}',
    ["bad", "good"],
    "customError",
  ),
  "required choices": {
    code: `return <form onSubmit={sent}><select name="a" aria-label="A" required {...watch("A", "Invalid Focus")}><option value="">Pick</option><option>x</option></select>
      <input type="radio" name="b" aria-label="B" required /><input type="radio" name="b" aria-label="C" value="c" /><input type="checkbox" name="d" aria-label="D" required {...watch("D", "Invalid")} />
      <input required disabled /><input required readOnly /><button>Send</button></form>;`,
    steps: "click Send select A x check C click Send check D click Send",
    sees: "sent a=x&b=c&d=on",
  },
  noValidate: {
    code: `return <><form noValidate onSubmit={(e) => { sent(e); log(e.target.checkValidity()); }}><input name="a" required /><button>One</button></form>
      <form onSubmit={sent}><input name="b" required /><button formNoValidate>Two</button></form></>;`,
    steps: "click One click Two",
    sees: "sent b=",
  },
  "what FormData holds": {
    code: `return <><form id="f" onSubmit={sent}><input name="a" defaultValue="1" /><input name="off" disabled defaultValue="x" /><input defaultValue="nameless" /><input type="hidden" name="h" value="2" />
      <input name="aria" aria-disabled="true" defaultValue="3" /><input type="checkbox" name="t" value="x" checked /><input type="checkbox" name="t" value="y" /><input type="checkbox" name="u" checked />
      <fieldset disabled><input name="in" /></fieldset><input type="file" name="file" /><button name="do" value="draft">Draft</button></form>
      <input form="f" name="out" defaultValue="4" /><button form="f" name="do" value="post">Post</button></>;`,
    steps: "click Draft click Post",
    sees: "out=4&do=post",
  },
  "a form's named members": {
    code: `function send(e) {
        e.preventDefault();
        const form = e.currentTarget;
        log(form instanceof HTMLFormElement, form.title.value, form.name.value, form.elements.note.value, form.elements.namedItem("note").value, form.elements.length);
      }
      return <form onSubmit={send}><input name="title" defaultValue="T" /><input name="name" defaultValue="N" /><input id="note" defaultValue="O" /><button>Send</button></form>;`,
    steps: "click Send",
    sees: "true T N O O 4",
  },
  "currentTarget after an await": {
    code: `const tick = useMutation("tick");
      return <form onSubmit={async (e) => { e.preventDefault(); await tick("late"); e.currentTarget.reset(); }}><input aria-label="A" /><button>Send</button></form>;`,
    steps: "fill A x click Send",
    sees: "1 uncaught",
  },
  "FormData of what is no form": {
    code: "return <form><button type='button' onClick={(e) => new FormData(e.currentTarget)}>Send</button></form>;",
    steps: "click Send",
    sees: "1 uncaught",
  },
  reset: {
    code: `const [kept, setKept] = useState("");
      return <form {...watch("form", "Reset")}><input aria-label="A" defaultValue="a" /><input aria-label="B" value={kept} onInput={(e) => setKept(e.target.value)} /><textarea aria-label="C" defaultValue="c" />
        <input type="checkbox" aria-label="D" defaultChecked /><input type="checkbox" aria-label="E" checked /><select aria-label="F"><option>x</option><option selected>y</option><option>z</option></select>
        <select aria-label="G" defaultValue="y"><option value="x">x</option><option value="y">y</option></select><input type="reset" value="Clear" /></form>;`,
    steps: "fill A 1 fill B 2 fill C 3 uncheck D select F z click Clear",
    sees: '"A" = "a"',
  },
  "a button with no type": {
    code: `return <form onSubmit={sent}><input name="a" aria-label="A" /><button {...watch("Cancel", "Click")}>Cancel</button><button type="button">Help</button><button type="submit">Save</button></form>;`,
    steps: "click Help fill A x press Enter",
    sees: "Cancel Click",
  },
  "a button that becomes the submit button": {
    code: `const [last, setLast] = useState(false);
      return <form onSubmit={sent}>{last ? <button type="submit">Finish</button> : <button type="button" onClick={() => setLast(true)}>Next</button>}</form>;`,
    steps: "click Next",
    sees: "sent",
  },
  "a submit button that disables itself": {
    code: `const [busy, setBusy] = useState(false);
      return <form onSubmit={sent}><button disabled={busy} onClick={() => setBusy(true)}>Send</button></form>;`,
    steps: "click Send",
    sees: "(disabled)",
  },
  "a submit button that closes its form": {
    code: `const [open, setOpen] = useState(true);
      return open ? <form onSubmit={sent}><button onClick={() => setOpen(false)}>Send</button></form> : <p>Closed</p>;`,
    steps: "click Send",
    sees: "Closed",
  },
  "Enter in forms with no submit button": {
    code: `return <><form onSubmit={sent}><input name="a" aria-label="A" /><input name="b" /></form><form onSubmit={sent}><input name="c" aria-label="C" /><input type="date" name="d" /></form>
      <form onSubmit={sent}><input name="e" aria-label="E" /><button disabled>Send</button></form><form onSubmit={sent}><textarea name="f" aria-label="F" /><button>Post</button></form></>;`,
    steps: "fill A 1 press Enter fill C 2 press Enter fill E 3 press Enter fill F 4 press Enter",
    sees: "sent c=2",
  },
  requestSubmit: {
    code: `return <form onSubmit={sent}><textarea name="a" aria-label="A" required onKeyDown={(e) => { if (e.key === "Enter" && !e.shiftKey) { e.preventDefault(); e.target.form.requestSubmit(); } }} /></form>;`,
    steps: "click A press Enter press a press Shift+Enter press b press Enter",
    sees: "sent a=a\nb",
  },
  "a form with no preventDefault": {
    code: 'return <form><Count /><input name="q" aria-label="Q" /><button>Send</button></form>;',
    steps: "click More fill Q 'a é' click Send",
    sees: "?q=a+%C3%A9",
  },
  "a form that posts to an endpoint": {
    code: 'return <form method="post" action="/api/echo"><input name="a" aria-label="A" /><button name="b" value="2">Send</button></form>;',
    steps: "fill A 'x y' click Send",
    sees: "Got a=x+y&b=2",
  },
  "a form whose endpoint redirects": {
    code: 'return <form method="post" action="/api/quiet"><Count /><button>Stay</button><button formAction="/api/save">Save</button></form>;',
    steps: "click Stay click More click Save",
    sees: "Landed",
  },
  "a form that posts to no endpoint": {
    code: 'return <form method="post"><button>Send</button></form>;',
    steps: "click Send",
    sees: "Not found",
  },
};
