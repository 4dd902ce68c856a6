import type { AccessApi } from "../../protocol/app-host.ts";
import { previewTokenFor, revokePreviewTokens } from "../preview-tokens.ts";
import type { Methods } from "./methods.ts";

export const accessApi: Methods<AccessApi> = {
  previewToken: ({ sql }, principal) => previewTokenFor(sql, principal),
  ownerTicket: ({ ownerPasses }, principal, expiresAt) => ownerPasses.issueTicket(principal, expiresAt),
  async revoke({ sql, sockets, ownerPasses }, principal) {
    const passes = await ownerPasses.revoke(principal);
    await sockets.closeWhere(({ pass }) => pass !== undefined && passes.includes(pass));
    await revokePreviewTokens(sql, principal);
    await sockets.close(principal);
  },
};
