import { randomBytes } from "node:crypto";
import { serveLoopback } from "../loopback.ts";
import { pinsOf, startCdn } from "./cdn.ts";
import { HostedApp } from "./hosted-app.ts";
import { type Upload, validate } from "./validate.ts";

/** The developer token of each account. */
export const TOKENS = { ada: "ada-Zk39xQ7pLm2", operator: "operator-Hh71bVn4Ws8" };

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;

export interface Deploy {
  deployId: string;
  claimToken: string;
  owner?: keyof typeof TOKENS;
  expiresAt: string;
  /** The status that it answers with, once it is gone. */
  gone?: 404 | 410;
  app: HostedApp;
}

const refuse = (status: number, error: string) => Response.json({ error }, { status });
const tokenOf = (request: Request) => request.headers.get("authorization")?.replace(/^Bearer /, "");
const accountOf = (request: Request) => Object.keys(TOKENS).find((name) => TOKENS[name] === tokenOf(request));
const controls = (request: Request, { owner, claimToken }: Deploy) =>
  tokenOf(request) === (owner ? TOKENS[owner] : claimToken);

const recordOf = ({ deployId, app, owner, expiresAt }: Deploy) => ({
  deployId,
  url: app.url,
  ...(owner ? { claimed: true, expiresAt: null } : { expiresAt }),
});

/** Lakebed's API, hosting and CDNs, on loopback. Start the product with its `settings`. */
export async function startLakebed() {
  /** Uploads that were malformed, and other requests that no client should make. A test expects none. */
  const faults: unknown[] = [];
  const deploys: Deploy[] = [];
  /** Each upload's method and path. */
  const uploads: string[] = [];
  const hooks: {
    /** Runs once, as the next upload arrives. It may answer in the API's place. */
    beforeUpload?: (request: Request) => Response | undefined;
    /** Runs once, when the next upload has been accepted. */
    afterUpload?: (deploy: Deploy) => void;
  } = {};

  function runHook(name: keyof typeof hooks, argument) {
    const hook = hooks[name];
    hooks[name] = undefined;
    return hook?.(argument);
  }

  function install(deploy: Deploy, upload: Upload): void {
    deploy.app.upload = upload;
    if (upload.serverEnv) deploy.app.env = upload.serverEnv.values;
    for (const { table } of upload.deleteTables ?? []) deploy.app.tables.delete(table);
    runHook("afterUpload", deploy);
  }

  async function readUpload(request: Request, owned: boolean): Promise<Upload> {
    if (request.headers.get("content-type") !== "application/json") throw new Error("The body must be JSON.");
    const upload = validate(await request.text());
    if (!owned && (upload.serverEnv || upload.artifact.deployTarget !== "anonymous-source"))
      throw new Error("Claim the deploy first.");
    return upload;
  }

  async function create(request: Request, owner?: Deploy["owner"]): Promise<Response> {
    const upload = await readUpload(request, owner !== undefined);
    const deploy: Deploy = {
      deployId: `dep_${randomBytes(12).toString("base64url")}`,
      claimToken: `tok_${randomBytes(24).toString("base64url")}`,
      owner,
      expiresAt: new Date(Date.now() + WEEK_MS).toISOString(),
      app: new HostedApp(upload, (asked) => controls(asked, deploy)),
    };
    await deploy.app.listen(faults);
    deploys.push(deploy);
    install(deploy, upload);
    return Response.json({ ...recordOf(deploy), claimUrl: owner ? undefined : claimUrlOf(deploy) }, { status: 201 });
  }

  async function update(request: Request, deploy: Deploy): Promise<Response> {
    if (!controls(request, deploy)) return refuse(403, "You cannot update this deploy.");
    const upload = await readUpload(request, deploy.owner !== undefined);
    for (const [table, rows] of Object.entries(deploy.app.counts())) {
      const isNamed = upload.deleteTables?.some((named) => named.table === table && named.rowCount === rows);
      if (!upload.artifact.server.schema[table] && !isNamed)
        return refuse(409, `This update drops table ${table} (${rows} rows). Name it in deleteTables.`);
    }
    install(deploy, upload);
    return Response.json(recordOf(deploy));
  }

  const api = await serveLoopback((request) => {
    const route = `${request.method} ${new URL(request.url).pathname}`;
    if (request.method !== "GET") {
      uploads.push(route);
      const answer = runHook("beforeUpload", request);
      if (answer) return answer;
    }
    if (route === "POST /v1/anonymous-deploys" && !tokenOf(request)) return create(request);
    if (route === "POST /v1/deploys")
      return accountOf(request) ? create(request, accountOf(request)) : refuse(401, "Invalid token.");
    const [, method, deployId] = /^(GET|PUT) \/v1\/deploys\/(dep_[\w-]+)$/.exec(route) ?? [];
    if (!method) throw new Error(`Lakebed has no route ${route}`);
    const deploy = deploys.find((known) => known.deployId === deployId);
    if (!deploy || deploy.gone) return refuse(deploy?.gone ?? 404, "Deploy not found.");
    return method === "GET" ? Response.json(recordOf(deploy)) : update(request, deploy);
  }, faults);
  const claimUrlOf = ({ deployId, claimToken }: Deploy) => `${api.origin}/claim/${deployId}/${claimToken}`;
  const cdn = await startCdn(faults);

  return {
    settings: {
      LAKEBED_API_ORIGIN: api.origin,
      LAKEBED_SERVER_CDN: `${cdn.origin}/npm`,
      LAKEBED_CLIENT_CDN: `${cdn.origin}/esm`,
      LAKEBED_PINS: pinsOf("0.0.41"),
    },
    cdn,
    faults,
    deploys,
    uploads,
    hooks,
    claimUrlOf,
    at: (url: string) => deploys.find(({ app }) => `${app.url}/` === url),
    stop() {
      for (const server of [api, cdn, ...deploys.map(({ app }) => app)]) server.stop();
    },
  };
}
