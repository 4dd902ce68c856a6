import { ErrorBoundary } from "lakebed/client";
import { KEPT_DELIVERIES } from "../shared/limits";
import { Address } from "./address";
import { Deliveries, INBOX } from "./deliveries";
import { AppShell } from "./ui/app-shell";
import { Card } from "./ui/card";
import { Icon } from "./ui/icon";
import "./styles.css";

export function App() {
  const brand = (
    <>
      <Icon d={INBOX} class="size-5 text-primary" />
      <h1 class="font-mono text-sm font-medium">Webhook inbox</h1>
    </>
  );
  return (
    <AppShell brand={brand} class="md:py-12">
      <h2 class="text-3xl font-semibold tracking-tighter md:text-5xl">
        See what they <span class="text-primary max-sm:block">really sent.</span>
      </h2>
      <p class="mt-3 mb-7 text-muted-foreground md:text-lg">
        A private address that catches webhooks, and shows each body and header the moment it lands.
      </p>
      <ErrorBoundary>
        <Address />
        <div class="mt-9 mb-3 flex items-baseline justify-between font-mono text-xs text-muted-foreground">
          <h2 class="font-medium tracking-widest text-foreground uppercase">Deliveries</h2>
          The latest {KEPT_DELIVERIES} are kept
        </div>
        <Card class="min-h-104.5 overflow-hidden p-0">
          <Deliveries />
        </Card>
      </ErrorBoundary>
    </AppShell>
  );
}
