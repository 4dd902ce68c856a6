import { useEffect, useState } from "preact/hooks";
import { useMutation, useQuery } from "./api";
import { Button } from "./ui/button";
import { Dialog, DialogFooter } from "./ui/dialog";
import { Icon } from "./ui/icon";
import { Menu, MenuItem } from "./ui/menu";
import { toast } from "./ui/toast";

const report = (failure: Error) => toast.error(failure.message);

const copy = (text: string) => navigator.clipboard.writeText(text).then(() => toast("Copied"), report);

async function request(path: string, init?: RequestInit) {
  const response = await fetch(path, init);
  if (!response.ok) throw new Error(`The app answered ${response.status}`);
  return response.json();
}

const sendTest = (secret: string) =>
  request(`/api/hook?inbox=${secret}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ event: "order.paid", order: { id: 1042, total: 38.5, currency: "EUR" } }),
  });

export function Address() {
  const secret = useQuery("secret");
  const newAddress = useMutation("newAddress");
  const [hookUrl, setHookUrl] = useState("");
  const [isAsking, setAsking] = useState(false);
  const close = () => setAsking(false);

  useEffect(() => {
    request("/api/address").then(({ url }) => setHookUrl(url), report);
  }, []);

  const address = secret && hookUrl && `${hookUrl}?inbox=${secret}`;
  const curl = `curl '${address}' -H 'Content-Type: application/json' -d '{"hello":"world"}'`;

  return (
    <section
      aria-label="Your address"
      class="grid grid-cols-1 items-center gap-2 rounded-xl border bg-card p-2 md:grid-cols-[minmax(0,1fr)_auto]"
    >
      <div class="flex min-h-20 items-center gap-3 px-2 font-mono text-sm md:min-h-9">
        <span class="rounded-md bg-primary/12 px-2 py-1 text-xs font-semibold text-primary select-none">POST</span>
        {address ? (
          <code class="min-w-0 break-all select-all max-md:text-xs/5">{address}</code>
        ) : (
          <span class="text-muted-foreground">{secret === null ? "You have no address yet" : "Loading…"}</span>
        )}
      </div>
      <div class="flex h-9 gap-2 max-md:*:first:flex-1">
        {secret === null && <Button onClick={() => newAddress().catch(report)}>Get an address</Button>}
        {secret && (
          <>
            <Button onClick={() => sendTest(secret).catch(report)}>Send a test</Button>
            <Button variant="outline" disabled={!address} onClick={() => copy(address || "")}>
              Copy
            </Button>
            <Menu size="icon" aria-label="More" label={<Icon d="M5 12h.01M12 12h.01M19 12h.01" class="stroke-3" />}>
              <MenuItem disabled={!address} onClick={() => copy(curl)}>
                Copy as curl
              </MenuItem>
              <MenuItem class="text-destructive" onClick={() => setAsking(true)}>
                New address
              </MenuItem>
            </Menu>
          </>
        )}
      </div>
      <Dialog
        open={isAsking}
        onClose={close}
        title="Replace this address?"
        description="It stops working at once, so each service will need the new one. Your deliveries stay."
      >
        <DialogFooter>
          <Button variant="outline" onClick={close}>
            Keep it
          </Button>
          <Button variant="destructive" onClick={() => newAddress().catch(report).finally(close)}>
            Replace it
          </Button>
        </DialogFooter>
      </Dialog>
    </section>
  );
}
