import { ApiError } from "../protocol/errors.ts";
import type { GitRequest } from "../protocol/objects.ts";
import type { Settings } from "../protocol/settings.ts";
import { locateOnGitHub } from "./addresses.ts";
import { errorPacketOf } from "./error-packet.ts";
import { callGitHub, notConnected, rateLimited, refusalText, tokenRefused, unexpected } from "./http.ts";

const SERVICES = ["info/refs", "git-upload-pack", "git-receive-pack"];

/** One request of git's protocol. It goes to a repository on GitHub's own origin, or nowhere. */
export async function sendGitRequest(
  settings: Settings,
  token: string | undefined,
  { url, contentType, body }: GitRequest,
): Promise<Response> {
  const { repo, rest = "" } = locateOnGitHub(url, settings) ?? {};
  if (!repo || !SERVICES.includes(rest))
    throw new ApiError("refused", `The builder reaches only repositories on ${new URL(settings.GITHUB_ORIGIN).host}`);
  const { search } = new URL(url);
  const isPush = (rest + search).endsWith("git-receive-pack");
  if (isPush && !token) throw notConnected();

  const response = await callGitHub(`${settings.GITHUB_ORIGIN}/${repo}.git/${rest}${search}`, {
    method: body ? "POST" : "GET",
    body,
    headers: {
      ...(contentType && { "content-type": contentType }),
      // GitHub takes no bearer token here.
      ...(token && { authorization: `Basic ${btoa(`x-access-token:${token}`)}` }),
    },
  });
  const said = response.ok ? await errorPacketOf(response) : undefined;
  if (response.ok && said === undefined) return response;
  await response.body?.cancel();
  if (said !== undefined) throw new ApiError("github_failed", refusalText(said, token));
  if (response.status === 429) throw rateLimited();
  if (response.status === 401 && token) throw tokenRefused();
  if (response.status === 401)
    throw new ApiError(
      "github_required",
      `GitHub wants a token: ${repo} is private or does not exist, or GitHub now limits downloads without one. Connect GitHub`,
    );
  if (response.status === 404) throw new ApiError("not_found", `${repo} does not exist, or you have no access to it`);
  if (response.status === 403)
    throw new ApiError("forbidden", `Your GitHub account or token may not ${isPush ? "push to" : "read"} ${repo}`);
  throw unexpected(response.status);
}
