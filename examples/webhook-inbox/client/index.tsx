import { KEPT_DELIVERIES } from "../shared/limits";
import { Address } from "./address";
import { useMutation, useQuery } from "./api";
import { CARD, CODE, Failure, PLAIN_BUTTON } from "./parts";
import { useAttempt } from "./use-attempt";

/** JSON is indented, unless that would change it, as it does a number of many digits. */
function readable(body: string): string {
  try {
    const indented = JSON.stringify(JSON.parse(body), null, 2);
    return indented.replace(/\s/g, "") === body.replace(/\s/g, "") ? indented : body;
  } catch {
    return body || "(empty)";
  }
}

function Deliveries() {
  const deliveries = useQuery("deliveries");
  const remove = useMutation("remove");
  const { attempt, error } = useAttempt();
  return (
    <section class="flex flex-col gap-2">
      <h2 class="px-1 font-semibold">
        Deliveries <span class="ml-1 text-sm font-normal text-neutral-400">The latest {KEPT_DELIVERIES} are kept</span>
      </h2>
      <Failure message={error} />
      {deliveries?.length === 0 && (
        <p class="rounded-xl border border-dashed border-white/15 px-5 py-14 text-center text-neutral-400">
          Waiting for the first delivery.
        </p>
      )}
      {deliveries?.map((delivery, index) => (
        <details key={delivery.id} open={index === 0} class={CARD}>
          <summary class="flex cursor-pointer items-baseline gap-3 px-5 py-3 text-sm">
            <span class="font-mono font-bold text-lime-300">#{delivery.number}</span>
            <span class="min-w-0 flex-1 truncate font-mono text-neutral-300">{delivery.body.slice(0, 120)}</span>
            <span class="hidden text-neutral-400 sm:inline">{delivery.bytes} bytes</span>
            <time dateTime={delivery.createdAt} class="text-neutral-400">
              {new Date(delivery.createdAt).toLocaleTimeString()}
            </time>
          </summary>
          <div class="flex flex-col gap-2 px-5 pb-5">
            <pre class={CODE}>{readable(delivery.body)}</pre>
            <details>
              <summary class="cursor-pointer py-1 text-sm text-neutral-400">Headers</summary>
              <pre class={`${CODE} text-neutral-400`}>{delivery.headers}</pre>
            </details>
            <button
              type="button"
              aria-label={`Delete delivery ${delivery.number}`}
              class={`${PLAIN_BUTTON} self-end`}
              onClick={() => attempt(() => remove(delivery.id))}
            >
              Delete
            </button>
          </div>
        </details>
      ))}
    </section>
  );
}

export function App() {
  return (
    <div class="min-h-screen bg-neutral-950 text-neutral-100 scheme-dark">
      <main class="mx-auto flex max-w-3xl flex-col gap-7 px-5 py-12">
        <header>
          <h1 class="flex items-center gap-3 text-3xl font-bold tracking-tight">
            <span aria-hidden="true" class="size-3 rounded-full bg-lime-300 ring-4 ring-lime-300/20" />
            Webhook inbox
          </h1>
          <p class="mt-2 text-neutral-400">See exactly what a service sends, the moment it arrives.</p>
        </header>
        <Address />
        <Deliveries />
      </main>
    </div>
  );
}
