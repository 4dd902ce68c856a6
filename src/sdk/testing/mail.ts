import type { ListedMail } from "../../protocol/email.ts";
import { host } from "../guest/host.ts";
import { requireTest } from "./current.ts";

/** In a test, mail is captured and never sent. */
export interface TestMail {
  /** What has been committed so far, the oldest first. Sign-in codes are among it. */
  list(filter?: { to?: string }): Promise<ListedMail[]>;
}

export const mail: TestMail = {
  async list(filter = {}) {
    requireTest("mail.list");
    return host.callHost("mail", filter);
  },
};
