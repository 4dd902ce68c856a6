// Runs the stand-in for Stripe by itself. With --no-webhooks it refuses a local URL, as the real one does.
import { TEST_KEY } from "./index.ts";
import { startStripe } from "./serve.ts";

const stripe = await startStripe();
stripe.refusesLocalUrls = process.argv.includes("--no-webhooks");
console.log(`Start the builder with STRIPE_API_ORIGIN=${stripe.origin}
Paste the key ${TEST_KEY}
Refund, renew and cancel at ${stripe.origin}/`);
