import type { ConnectionName } from "../../protocol/setup-names.ts";
import { mailConnectionOf } from "../../protocol/smtp.ts";
import type { Project } from "../project.ts";

export async function connectedServices(project: Project): Promise<Record<ConnectionName, boolean>> {
  const { connections } = await project.grants();
  return {
    mail: mailConnectionOf(project.settings(), await project.isOwnerTrusted()).isConnected,
    payments: connections?.payments !== undefined,
    ai: connections?.ai !== undefined,
  };
}
