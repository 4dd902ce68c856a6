import { type Caller, principalOf } from "../../protocol/accounts.ts";
import type { VisitsApi } from "../../protocol/app-host.ts";
import { HERE_PATH } from "../../protocol/moves.ts";
import { APP_BASE_HEADER, CALLER_HEADER, PREVIEW_TOKEN_HEADER, SHORTCUT_HEADER } from "../../protocol/objects.ts";
import { kindOfBase } from "../context.ts";
import { principalOfPreviewToken } from "../preview-tokens.ts";
import { answerShortcut } from "../render/respond.ts";
import { appIsDown, hereIs, noSuchApp } from "../responses.ts";
import { appRoutes } from "../routes.ts";
import type { Methods } from "./methods.ts";

/** Their addresses cannot be guessed, so a Preview serves them without its token, as a style sheet needs. */
const UNGUESSABLE = /^\/(?:__lakebed\/assets|storage\/public)\//;

export const visitsApi: Methods<VisitsApi> = {
  async fetch(app, request) {
    const { pathname } = new URL(request.url);
    const isHere = pathname === `/${HERE_PATH}`;
    const base = request.headers.get(APP_BASE_HEADER);
    // Every visitor's request has a base, so this is a member who watches the rows and the log.
    if (base === null) {
      const caller: Caller = JSON.parse(request.headers.get(CALLER_HEADER) ?? "");
      return app.sockets.events.accept(principalOf(caller), caller.expiresAt);
    }
    if (request.headers.has(SHORTCUT_HEADER)) return answerShortcut(app, request, base);
    const hasOwnHost = kindOfBase(base) === "origin";
    if (!app.isPreview) {
      // A name that was taken before the builder came to be under the apps' domain.
      if (hasOwnHost && (await app.addresses.isBuilders(base))) return noSuchApp();
      if (isHere) return hereIs(app.keys.id);
      return app.build ? appRoutes.fetch(request, { app, principal: "" }) : appIsDown();
    }
    if (isHere && hasOwnHost) return hereIs(app.keys.id);
    const principal = await principalOfPreviewToken(app.sql, app.directory, request.headers.get(PREVIEW_TOKEN_HEADER));
    const isOpen = hasOwnHost && request.method === "GET" && UNGUESSABLE.test(pathname);
    return principal || isOpen ? appRoutes.fetch(request, { app, principal: principal ?? "" }) : noSuchApp();
  },
};
