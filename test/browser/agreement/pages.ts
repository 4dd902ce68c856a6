// Where links lead, what outlasts a page, and its time.
import type { Client } from "./app.ts";

const link = (attributes: string, sees: string, more = ""): Client => ({
  code: `return <><Count /><a ${attributes}>Go</a></>;`,
  steps: `click More click Go ${more}`,
  sees,
});

const button = (action: string, sees: string, more = ""): Client => ({
  code: `return <><Count /><button onClick={async () => { ${action} }}>Go</button></>;`,
  steps: `click More click Go ${more}`,
  sees,
});

export const PAGES: Record<string, Client> = {
  "a plain link": link('href="?page=2"', "Count 0"),
  "a link to nowhere": link('href=""', "Count 0"),
  "a link to a part of the page": link('href="#end"', "Count 1"),
  "a link to the top": link('href="#"', "Count 1"),
  "a link to JSON": link('href="/api/json?a=1"', '{"search":"?a=1"}'),
  "a link to an endpoint's page": link('href="/receipt"', 'heading "Paid"'),
  "a link back from an endpoint's page": link('href="/receipt"', "Landed", "click Home"),
  "a link to a table": link('href="/api/rows.csv"', "Downloaded rows.csv: a,b"),
  "a link to an attachment": link('href="/api/file"', "Downloaded notes.txt: Saved"),
  "a link that downloads": link('href="/api/text" download="mine.txt"', "Downloaded mine.txt: Plain words"),
  "a link that redirects": link('href="/short"', "/landing?from=short"),
  "a link that is refused": link('href="/api/refuse"', "Not for you"),
  "the router's Link": {
    code: 'return <><Count /><Link to="?page=2">Go</Link><p>At {useLocation().search}</p></>;',
    steps: "click More click Go",
    sees: "Count 1",
  },
  "the router's Link to an endpoint": {
    code: 'return <Link to="/api/text">Go</Link>;',
    steps: "click Go",
    sees: "Landed",
  },
  "going to an endpoint": { code: "return <Count />;", steps: "goto /api/text", sees: "Plain words" },
  "setting the location": button('location.href = "?a=1"; log("still here");', "Count 0", "wait 300"),
  "a reload": button("location.reload();", "Count 0", "wait 300"),
  "going back": button('navigate("?a=1"); navigate("?a=2"); history.back(); log(location.search);', "> ?a=2"),
  "going back to another page": {
    code: 'return <><Count /><a href="?next">Next</a><button onClick={() => history.back()}>Back</button></>;',
    steps: "click Next click More click Back wait 300",
    sees: "Count 0",
  },
  "a hash that changes": {
    code: `useEffect(() => { window.onhashchange = () => log("hash", location.hash); }, []);
      return <><a href="#a">A</a><button onClick={() => { location.hash = "b"; log("set"); }}>B</button></>;`,
    steps: "click A click A click B",
    sees: "hash #b",
  },
  "a redirect as the page opens": {
    code: 'useEffect(() => location.replace("/landing"), []); return <p>Wait</p>;',
    steps: "wait 300",
    sees: "Landed",
  },
  "what outlasts a page": {
    code: `const save = () => { localStorage.a = 1; sessionStorage.setItem("b", {}); document.cookie = "c=3"; window.d = 4; document.title = "Mine"; };
      return <><a href="?again" onClick={save}>Go</a><p>{[localStorage.getItem("a"), sessionStorage.b, document.cookie, typeof window.d].join()}</p></>;`,
    steps: "click Go",
    sees: "1,[object Object],c=3,undefined",
  },
  "a write before a page goes": {
    code: `const tick = useMutation("tick");
      return <><button onClick={() => tick("before").then(() => location.assign("?done"))}>Go</button><p>{useQuery("count", "before")} saved</p></>;`,
    steps: "click Go",
    sees: "1 saved",
  },
  "a download from a script": button(
    'Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob(["x,y"])), download: "my rows.csv" }).click();',
    "Downloaded my rows.csv: x,y",
  ),
  "requests that redirect": button(
    `const hop = await fetch("/api/hop");
    log(hop.status, hop.redirected, new URL(hop.url).pathname, await hop.text(), (await fetch("/api/save", { method: "POST" })).ok, (await fetch("/api/none")).status);`,
    "200 true /api/text Plain words true 404",
  ),
  "the order of timers": button(
    `setTimeout(() => log("late"), 200); setTimeout(() => log("soon")); clearTimeout(setTimeout(() => log("never"))); queueMicrotask(() => log("job")); log("now");`,
    "> now\n> job\n> soon\n> late",
    "wait 300",
  ),
  "a countdown by the date": {
    code: `const [end] = useState(Date.now() + 700);
      const [over, setOver] = useState(false);
      useEffect(() => { const timer = setInterval(() => setOver(new Date() >= end), 100); return () => clearInterval(timer); }, []);
      return <p>{over ? "Time is up" : "Running"}</p>;`,
    steps: "wait 1000",
    sees: "Time is up",
  },
  "a search that waits for a pause": {
    code: `const [text, setText] = useState("");
      useEffect(() => { const timer = setTimeout(() => text && log("search", text), 600); return () => clearTimeout(timer); }, [text]);
      return <input aria-label="A" onInput={(e) => setText(e.target.value)} />;`,
    steps: "fill A te press a wait 700",
    sees: "search tea",
  },
  "media queries": {
    code: `return <p>{["(min-width: 768px)", "(min-width: 100rem)", "(max-width: 1400px)", "(max-width: 640px)", "(prefers-color-scheme: dark)", "(prefers-color-scheme: light)", "print"].map((query) => matchMedia(query).matches).join()}</p>;`,
    steps: "",
    sees: "true,false,true,false,false,true,false",
  },
  "parsed markup": {
    code: `const parse = (text) => new DOMParser().parseFromString(text, "text/html");
      const bare = parse("<!DOCTYPE html><title>Tea</title><p>One <b>two</b></p>three");
      return <p>{[document.doctype.name, bare.doctype.name, bare.title, bare.body.textContent, parse("a &amp; b").body.textContent, parse("").body.innerHTML, parse("<html><body><a href='/x'>x</a></body></html>").body.innerHTML].join()}</p>;`,
    steps: "",
    sees: 'html,html,Tea,One twothree,a & b,,<a href="/x">x</a>',
  },
};
