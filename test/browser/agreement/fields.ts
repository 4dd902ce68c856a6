// What fields hold, and when they say so.
import type { Client } from "./app.ts";

export const FIELDS: Record<string, Client> = {
  "the order of input, change and blur": {
    code: `return <><input aria-label="A" {...watch("A", "Focus Input Change Blur")} /><input aria-label="B" {...watch("B", "Focus Blur")} /><p>Away</p></>;`,
    steps: "fill A one fill B two click Away",
    sees: "B Blur",
  },
  "onChange before a click": {
    code: `const [name, setName] = useState("");
      return <><input aria-label="Name" value={name} onChange={(e) => setName(e.target.value)} /><button onClick={() => log("saved", name)}>Save</button></>;`,
    steps: "fill Name Ann click Save",
    sees: "saved Ann",
  },
  "a button that waits for onChange": {
    code: `const [name, setName] = useState("");
      return <><input aria-label="Name" value={name} onChange={(e) => setName(e.target.value)} /><button disabled={!name} onClick={() => log("saved")}>Save</button></>;`,
    steps: "fill Name Ann click Save",
    sees: { lakebed: 'refused click "Save"', capsule: "saved" },
  },
  "onChange before Enter sends a form": {
    code: `const [name, setName] = useState("");
      return <form onSubmit={(e) => { e.preventDefault(); log("saved", name); setName(""); }}><input aria-label="Name" value={name} onChange={(e) => setName(e.target.value)} /></form>;`,
    steps: "fill Name Ann press Enter",
    sees: "saved Ann",
  },
  "onChange after a listener for Enter": {
    code: `const [name, setName] = useState("");
      return <input aria-label="Name" value={name} onChange={(e) => setName(e.target.value)} onKeyDown={() => log("[" + name + "]")} />;`,
    steps: "fill Name Ann press Enter",
    sees: { lakebed: "[]", capsule: "[Ann]" },
  },
  "a render that wipes typed text": {
    code: `const [name, setName] = useState("");
      const [late, setLate] = useState(false);
      return <input aria-label="Name" class={late ? "a" : "b"} value={name} onChange={(e) => setName(e.target.value)} onKeyUp={() => setLate(true)} />;`,
    steps: "fill Name Ann press Shift",
    sees: { lakebed: '= ""', capsule: '= "Ann"' },
  },
  "text that ends as it began": {
    code: `return <><input aria-label="A" defaultValue="same" {...watch("A", "Change")} /><button {...watch("B", "Click")}>Go</button></>;`,
    steps: "fill A other fill A same click Go",
    sees: "B Click",
  },
  "text that a script changes before blur": {
    code: `const set = (e) => e.key === "Escape" && (e.target.value = e.target.name);
      return <><input aria-label="A" name="" onKeyDown={set} {...watch("A", "Change")} /><input aria-label="B" name="x" onKeyDown={set} {...watch("B", "Change")} /><button {...watch("Go", "Click")}>Go</button></>;`,
    steps: "fill A one press Escape fill B two press Escape click Go",
    sees: "Go Click",
  },
  "a controlled field that rewrites its text": {
    code: `const [code, setCode] = useState("");
      return <><input aria-label="Code" value={code} onInput={(e) => setCode(e.target.value.toUpperCase().replace(/\\d/g, ""))} /><input aria-label="Fixed" value="x" /></>;`,
    steps: "fill Code a1b press c press 2 fill Fixed y",
    sees: "ABC",
  },
  "default values that change": {
    code: `const [word, setWord] = useState("one");
      return <><input aria-label="A" defaultValue={word} /><input aria-label="B" defaultValue={word} /><textarea aria-label="C" defaultValue={word} /><textarea aria-label="D">{word}</textarea>
        <input aria-label="E" value={word === "one" ? word : undefined} /><button onClick={() => setWord("two")}>Next</button></>;`,
    steps: "fill B mine click Next",
    sees: '"A" = "two"',
  },
  "maxLength and line ends": {
    code: `return <><input aria-label="A" maxLength={3} /><input aria-label="B" maxLength={2} defaultValue="long" /><input aria-label="C" value={"a\\nb"} /><textarea aria-label="D" value={"a\\r\\nb"} /></>;`,
    steps: "fill A abcdef press x",
    sees: '"A" = "abc"',
  },
  "an emptied field": {
    code: `return <input aria-label="A" defaultValue="text" {...watch("A", "KeyDown Input")} />;`,
    steps: "fill A '' fill A ''",
    sees: "A Input",
  },
  "a read-only field": {
    code: 'return <input aria-label="A" readOnly value="x" />;',
    steps: "fill A y",
    sees: "refused",
  },
  "a disabled fieldset": {
    code: 'return <fieldset disabled><input aria-label="A" /></fieldset>;',
    steps: "fill A y",
    sees: "refused",
  },
  "number fields": {
    code: `return <><input type="number" aria-label="A" onInput={(e) => log(typeof e.target.value, e.target.value, e.target.valueAsNumber)} />
      <input type="number" aria-label="B" value="$5" /><input type="number" aria-label="C" value={NaN} /><input aria-label="D" value="5" onFocus={(e) => log(e.target.valueAsNumber)} /></>;`,
    steps: "fill A 1.50 fill A '' press x press 4 click D",
    sees: "string 1.50 1.5",
  },
  "words in a number field": {
    code: 'return <input type="number" aria-label="A" />;',
    steps: "fill A ten",
    sees: "refused",
  },
  "date and time fields": {
    code: `const show = (e) => log(e.type, e.target.value, e.target.valueAsNumber, e.target.valueAsDate?.toISOString());
      return ["date", "time", "datetime-local", "month", "week"].map((type) => <input type={type} aria-label={type} onChange={show} />);`,
    steps:
      "fill date 2030-02-28 fill time 18:30 fill datetime-local 2030-02-28T18:30 fill month 2030-02 fill week 2030-W09",
    sees: "2030-02-28T00:00:00.000Z",
  },
  "values that a date field drops": {
    code: `return <><input type="date" aria-label="A" value="2030-02-28T10:00:00.000Z" /><input type="date" aria-label="B" value="2030-02-30" /><input type="time" aria-label="C" value="9:30" />
      <input type="datetime-local" aria-label="D" value="2030-02-28T10:00:00.000Z" /><input type="datetime-local" aria-label="E" value="2030-02-28 10:00:00" /><input type="color" aria-label="F" value="#AABBCC" /><input type="color" aria-label="G" /></>;`,
    steps: "",
    sees: '"A" = ""',
  },
  "a date in words": {
    code: 'return <input type="date" aria-label="A" />;',
    steps: "fill A 12/31/2030",
    sees: '"A" = ""',
  },
  "range fields": {
    code: `return <><input type="range" aria-label="A" /><input type="range" aria-label="B" min={1} max={5} value={9} /><input type="range" aria-label="C" min={0} max={1} step={0.1} value={0.34} />
      <input type="range" aria-label="D" min={0} max={1000} defaultValue="500" /><input type="range" aria-label="E" min={1} max={10} {...watch("E", "Input Change")} /></>;`,
    steps: "fill E 7",
    sees: '"B" = "5"',
  },
  "a range past its end": {
    code: 'return <input type="range" aria-label="A" max={5} />;',
    steps: "fill A 9",
    sees: '"A" = "5"',
  },
  "a select whose value no option has": {
    code: `return <form onSubmit={sent}><select name="a" aria-label="A" value=""><option>Red</option><option>Blue</option></select>
      <select name="b" aria-label="B" value={2}><option value={1}>One</option><option value={2}>Two</option></select><button>Send</button></form>;`,
    steps: "click Send",
    sees: "sent b=2",
  },
  "selected and disabled options": {
    code: `return <form onSubmit={sent}><select name="a" aria-label="A"><option disabled value="">Pick</option><option>  Light   red </option></select>
      <select name="b" aria-label="B"><option>One</option><optgroup label="More"><option>Two</option><option selected>Three</option></optgroup></select>
      <select name="c" aria-label="C"><option disabled selected value="">Pick</option><option>X</option></select><button>Send</button></form>;`,
    steps: "click Send",
    sees: "sent a=Light red&b=Three",
  },
  "choosing a disabled option": {
    code: 'return <select aria-label="A"><option>Free</option><option disabled>Full</option></select>;',
    steps: "select A Full",
    sees: "refused",
  },
  "options that come and go": {
    code: `const [names, setNames] = useState(["b", "c"]);
      const options = () => names.map((name) => <option key={name}>{name}</option>);
      return <><select aria-label="A">{options()}</select><select aria-label="B">{options()}</select><select aria-label="C" value="a">{options()}</select><select aria-label="D" defaultValue="a">{options()}</select>
        <button onClick={() => setNames(["a", "b"])}>Load</button></>;`,
    steps: "select B c click Load",
    sees: '"C" = "a"',
  },
  "a select's events": {
    code: `const [size, setSize] = useState("s");
      const change = ({ target }) => { log(target.selectedIndex, target.selectedOptions[0].text, target.options.length); setSize(target.value); };
      return <select aria-label="Size" value={size} onChange={change} {...watch("Size", "Input")}><option value="s">Small</option><option value="l">Large</option></select>;`,
    steps: "select Size Large",
    sees: "1 Large 2",
  },
  "a select of several": {
    code: `return <form onSubmit={sent}><select name="a" aria-label="A" multiple><option selected>x</option><option>y</option><option selected>z</option></select>
      <select name="b" aria-label="B" multiple value={["x", "y"]}><option value="x">x</option><option value="y">y</option></select><button>Send</button></form>;`,
    steps: "click Send select A y click Send",
    sees: "a=x&a=z",
  },
  checkboxes: {
    code: `const [on, setOn] = useState(false);
      return <><input type="checkbox" aria-label="A" checked={on} onChange={(e) => setOn(e.target.checked)} /><input type="checkbox" aria-label="B" defaultChecked {...watch("B", "Click Input Change")} />
        <input type="checkbox" aria-label="C" onClick={(e) => e.preventDefault()} {...watch("C", "Change")} /><input type="checkbox" aria-label="D" checked={false} /><input type="checkbox" aria-label="E" defaultChecked={false} /></>;`,
    steps: "check A uncheck B check C check D",
    sees: '"A" (checked)',
  },
  "a checkbox in a row that renders on click": {
    code: `const [on, setOn] = useState(false);
      const [clicks, setClicks] = useState(0);
      return <div onClick={() => setClicks(clicks + 1)}><input type="checkbox" aria-label="A" checked={on} onChange={(e) => { log("change", e.target.checked); setOn(e.target.checked); }} /><p>{clicks} clicks</p></div>;`,
    steps: "check A",
    sees: "1 clicks",
  },
  radios: {
    code: `return <form onSubmit={sent}>{["s", "m", "l"].map((size) => <label><input type="radio" name="size" value={size} defaultChecked={size !== "l"} {...watch(size, "Change")} /> size {size}</label>)}
      <input type="radio" aria-label="X" /><input type="radio" aria-label="Y" /><button onClick={(e) => log(e.target.form.elements.size.value)}>Send</button></form>;`,
    steps: "click Send check 'size l' click 'size l' check X check Y click Send",
    sees: "sent size=l",
  },
  "controlled radios": {
    code: `const [size, setSize] = useState("s");
      return ["s", "m", "l"].map((each) => <input type="radio" name="size" aria-label={each} checked={size === each} onChange={() => setSize(each)} onClick={(e) => each === "l" && e.preventDefault()} />);`,
    steps: "check m check l",
    sees: '"m" (checked)',
  },
  "editable text": {
    code: `return <div role="textbox" aria-label="Note" contentEditable="true" onInput={(e) => log(e.target.textContent)} onBlur={(e) => log("left", e.target.innerText)} />;`,
    steps: "fill Note Hello press Tab",
    sees: "left Hello",
  },
};
