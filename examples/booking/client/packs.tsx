import { navigate, useAuth } from "capsule/client";
import { formatPrice, PACKS } from "../shared/studio";
import { useMutation } from "./api";
import { PageTitle } from "./page-title";
import { Alert } from "./ui/alert";
import { Button } from "./ui/button";
import { Card, CardTitle } from "./ui/card";
import { useAttempt } from "./ui/use-attempt";

export function Packs() {
  const { isGuest } = useAuth();
  const buy = useMutation("buy");
  const { attempt, busy, error } = useAttempt();

  async function pay(packId: string) {
    if (isGuest) return navigate("/account");
    location.href = await buy(packId);
  }

  return (
    <>
      <PageTitle title="Packs" text="A pack works for any class, and never runs out of date." />
      <div class="grid gap-4 pb-4 md:grid-cols-3">
        {PACKS.map(({ id, name, classes, cents }) => (
          <Card key={id} class="grid gap-1">
            <CardTitle>{name}</CardTitle>
            <p class="pt-3 font-heading text-6xl">{formatPrice(cents)}</p>
            <p class="pb-5 text-sm text-muted-foreground">{`${formatPrice(cents / classes)} a class`}</p>
            <Button aria-label={`Buy: ${name}`} busy={busy} onClick={() => attempt(() => pay(id))}>
              Buy
            </Button>
          </Card>
        ))}
      </div>
      <Alert>{error}</Alert>
    </>
  );
}
