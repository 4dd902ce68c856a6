import { DurableObject } from "cloudflare:workers";

export class Account extends DurableObject {}
export class Session extends DurableObject {}
export class AppHost extends DurableObject {}
export class Slug extends DurableObject {}

export default { fetch: () => new Response(null, { status: 404 }) };
