// What someone outside the project would write. The test puts it beside an api.ts that it makes from /openapi.json.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.ts";

function must<Data>({ data, error }: { data?: Data; error?: components["schemas"]["Error"] }): Data {
  if (data === undefined) throw new Error(error?.error.message);
  return data;
}

export async function run(baseUrl: string, key: string) {
  const client = createClient<paths>({ baseUrl, headers: { authorization: `Bearer ${key}` } });
  const { id } = must(await client.POST("/v1/projects", { body: { name: "Typed", starter: "todos" } }));
  const params = { path: { id } };

  const file = { path: { id, path: "notes/a b.md" } };
  const written = must(
    await client.PUT("/v1/projects/{id}/files/{path}", { params: file, body: "Hello", bodySerializer: String }),
  );
  const text = must(await client.GET("/v1/projects/{id}/files/{path}", { params: file, parseAs: "text" }));
  const { stdout } = must(await client.POST("/v1/projects/{id}/exec", { params, body: { command: "ls notes" } }));
  const { ok, url } = must(await client.POST("/v1/projects/{id}/commands/deploy", { params }));
  const { live } = must(await client.GET("/v1/projects/{id}", { params }));
  const { releases } = must(await client.GET("/v1/projects/{id}/live/releases", { params }));
  const { tables } = must(
    await client.GET("/v1/projects/{id}/live/data", { params: { ...params, query: { format: "2" } } }),
  );
  const { error } = await client.PATCH("/v1/projects/{id}", { params, body: { name: "" } });
  return {
    id,
    seen: {
      written,
      text,
      stdout,
      ok,
      isLive: live?.url === url,
      releases: releases.map(({ current }) => current),
      tables: Object.keys(tables),
      code: error?.error.code,
    },
  };
}

/** Never called. Each line must fail the type check. */
export async function mistakes(client: ReturnType<typeof createClient<paths>>) {
  // @ts-expect-error There is no such route.
  await client.GET("/v1/project");
  // @ts-expect-error A name is text.
  await client.POST("/v1/projects", { body: { name: 1 } });
  // @ts-expect-error The reply has no such field.
  must(await client.GET("/v1/me")).email;
}
