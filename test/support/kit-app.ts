import { capsuleFiles } from "./capsules.ts";

const CLIENT = `import { useEffect, useRef, useState } from "preact/hooks";
import { Alert } from "./ui/alert";
import { AppShell } from "./ui/app-shell";
import { Badge } from "./ui/badge";
import { Button } from "./ui/button";
import { Card, CardDescription, CardTitle } from "./ui/card";
import { Dialog, DialogFooter } from "./ui/dialog";
import { EmptyState, Skeleton } from "./ui/empty-state";
import { Checkbox, Field, Input, Select, Textarea } from "./ui/field";
import { Menu, MenuItem } from "./ui/menu";
import { Table } from "./ui/table";
import { Tabs } from "./ui/tabs";
import { toast } from "./ui/toast";

export function App() {
  const [isOpen, setOpen] = useState(false);
  const [tab, setTab] = useState<"Form" | "Rows" | "Empty">("Form");
  const [chosen, setChosen] = useState("nothing");
  const email = useRef<HTMLInputElement>(null);
  // A page test has no matcher for the focus.
  useEffect(() => addEventListener("focusin", ({ target }) => {
    const { labels, textContent } = target as HTMLInputElement;
    document.title = labels?.[0]?.textContent ?? textContent ?? "";
  }), []);
  return (
    <AppShell brand={<h1>Every part</h1>} nav={<a href="/" aria-current="page">Home</a>} class="grid content-start gap-5">
      <p>Chose {chosen}</p>
      <div class="flex flex-wrap gap-2">
        <Menu label="Actions">
          <MenuItem onClick={() => setChosen("copy")}>Copy</MenuItem>
          <MenuItem disabled>Move</MenuItem>
          <MenuItem onClick={() => setOpen(true)}>Rename</MenuItem>
          <MenuItem onClick={() => toast.error("It cannot be shared")}>Share</MenuItem>
        </Menu>
        <Button class="h-20" className="px-0" onClick={() => email.current?.focus()}>To email</Button>
        <Button variant="destructive" busy onClick={() => setChosen("busy")}>Erase</Button>
      </div>
      <Tabs label="Views" tabs={["Form", "Rows", "Empty"]} value={tab} onChange={setTab}>
        {tab === "Form" && (
          <Card class="grid gap-4">
            <CardTitle>Profile</CardTitle>
            <CardDescription>Who you are <Badge>New</Badge></CardDescription>
            <Field label="Email" hint="Never shown." error="That is taken."><Input ref={email} type="email" /></Field>
            <Field label="About"><Textarea id="about" rows={2} /></Field>
            <Field label="Size">
              <Select defaultValue="M" onChange={(event) => setChosen(event.currentTarget.value)}>
                <option value="S">Small</option><option value="M">Medium</option>
              </Select>
            </Field>
            <Checkbox label="News" hint="Once a month." onChange={(event) => setChosen(String(event.currentTarget.checked))} />
          </Card>
        )}
        {tab === "Rows" && <Table label="Fruit"><thead><tr><th>Name</th></tr></thead><tbody><tr><td>Pear</td></tr></tbody></Table>}
        {tab === "Empty" && <><EmptyState title="No fruit" /><Skeleton /><Alert>{""}</Alert></>}
      </Tabs>
      <Dialog open={isOpen} onClose={() => setOpen(false)} title="Rename it" description="Anyone sees the name.">
        <form class="grid gap-4" onSubmit={(event) => { event.preventDefault(); setOpen(false); toast("Renamed"); }}>
          <Field label="New name"><Input /></Field>
          <DialogFooter><Menu label="More"><MenuItem>Suggest</MenuItem></Menu><Button type="submit">Save</Button></DialogFooter>
        </form>
      </Dialog>
    </AppShell>
  );
}`;

/** The two entries of an app that uses every component, to write over a blank project. */
export const kitApp = () => capsuleFiles("", { "client/index.tsx": CLIENT });
