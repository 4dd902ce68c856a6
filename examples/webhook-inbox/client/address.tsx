import { useEffect, useState } from "preact/hooks";
import { useMutation, useQuery } from "./api";
import { BUTTON, CARD, CODE, Failure, PLAIN_BUTTON } from "./parts";
import { useAttempt } from "./use-attempt";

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
  const { attempt, error } = useAttempt();
  const [hookUrl, setHookUrl] = useState("");
  const [copied, setCopied] = useState("");

  useEffect(() => {
    attempt(async () => setHookUrl((await request("/api/address")).url));
  }, []);

  const address = `${hookUrl}?inbox=${secret}`;
  const copy = () => navigator.clipboard.writeText(address).then(() => setCopied(address));

  return (
    <section class={`${CARD} flex flex-col gap-3 p-5`}>
      <h2 class="font-semibold">Your address</h2>
      {secret === undefined && <p class="text-neutral-400">Loading…</p>}
      {secret === null && (
        <>
          <p class="text-neutral-400">Get an address, and give it to any service that sends webhooks.</p>
          <button type="button" class={`${BUTTON} self-start`} onClick={() => attempt(() => newAddress())}>
            Get an address
          </button>
        </>
      )}
      {secret && (
        <>
          <p class={CODE}>
            <span class="mr-3 font-bold text-lime-300 select-none">POST</span>
            <span>{hookUrl && address}</span>
          </p>
          <div class="flex flex-wrap gap-2">
            <button type="button" class={BUTTON} onClick={() => attempt(() => sendTest(secret))}>
              Send a test
            </button>
            <button type="button" class={PLAIN_BUTTON} onClick={() => attempt(copy)}>
              {copied === address ? "Copied" : "Copy"}
            </button>
            <button
              type="button"
              class={`${PLAIN_BUTTON} ml-auto`}
              onClick={() => confirm("The current address will stop working. Go on?") && attempt(() => newAddress())}
            >
              New address
            </button>
          </div>
        </>
      )}
      <Failure message={error} />
    </section>
  );
}
