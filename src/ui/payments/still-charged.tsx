import { counted } from "../../lib/words.ts";
import { useResource } from "../lib/resource.ts";

/** For the text of a question whose answer ends the live app, or its connection to Stripe. */
export function StillCharged({ id }: { id: string }) {
  const connection = useResource("GET /v1/projects/{id}/connections/payments", { id });
  const count = connection.value.value?.subscriptions;
  if (connection.error.value) return " If the app has subscribers, Stripe goes on charging them.";
  return (
    <strong role="status">
      {count
        ? ` Stripe goes on charging ${counted(count, "subscription")}. To stop that, cancel in Payments first, or in Stripe's dashboard.`
        : ""}
    </strong>
  );
}
