import * as z from "zod";
import { ApiError } from "../../protocol/errors.ts";
import { type Answer, bearer, send } from "./http.ts";
import { refusal } from "./refusals.ts";

export const DeployId = z.string().regex(/^dep_[\w-]{1,100}$/, "A deployId is dep_ and then letters, digits, _ or -");

const WebUrl = z.url({ protocol: /^https?$/ });
const AppUrl = WebUrl.transform((url) => `${new URL(url).origin}/`);

const PublicRecord = z.object({
  url: AppUrl,
  claimed: z.boolean().default(false),
  expiresAt: z.string().nullish(),
});
type PublicRecord = z.infer<typeof PublicRecord>;

const Accepted = PublicRecord.extend({ deployId: DeployId, claimUrl: WebUrl.nullish() });
type Accepted = z.infer<typeof Accepted>;

const Tables = z.object({ counts: z.record(z.string(), z.number()) });

/** On an app's own address. */
export const TABLES_PATH = "__lakebed/db/tables";

/** Each table's number of rows, or `undefined` when the app does not say. */
export const countsIn = (answer?: Answer): Record<string, number> | undefined =>
  Tables.safeParse(answer?.json).data?.counts;

export const isGone = ({ status }: Answer): boolean => status === 404 || status === 410;

function read<Schema extends z.ZodType>(schema: Schema, answer: Answer): z.output<Schema> {
  if (!answer.ok) throw refusal(answer);
  const parsed = schema.safeParse(answer.json);
  if (parsed.success) return parsed.data;
  // The answer itself may hold a claim link, so it is not quoted.
  const members = parsed.error.issues.map(({ path }) => path.join(".") || "JSON body").join(", ");
  throw new ApiError("refused", `Lakebed answered ${answer.status} with no valid ${members}. Its API may have changed`);
}

/** `undefined` when the deploy is gone. */
export async function lookUp(api: string, deployId: string): Promise<PublicRecord | undefined> {
  const answer = await send(`${api}/v1/deploys/${deployId}`);
  return isGone(answer) ? undefined : read(PublicRecord, answer);
}

/** Updates `deployId`, or else creates a deploy. A stopped run never cuts it short: the answer may hold the claim token. */
export function upload(api: string, body: string, token?: string, deployId?: string): Promise<Answer> {
  const path = deployId ? `deploys/${deployId}` : token ? "deploys" : "anonymous-deploys";
  const headers = { "content-type": "application/json", ...bearer(token) };
  return send(`${api}/v1/${path}`, { method: deployId ? "PUT" : "POST", headers, body });
}

export const readAccepted = (answer: Answer): Accepted => read(Accepted, answer);

export const countRows = async (url: string, token?: string) =>
  countsIn(await send(url + TABLES_PATH, { headers: bearer(token) }).catch(() => undefined));
