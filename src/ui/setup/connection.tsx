import type { ConnectionName } from "../../protocol/setup-names.ts";
import { AiSetup } from "../connections/ai.tsx";
import { MailSetup } from "../connections/mail.tsx";
import { PaymentsSetup } from "../connections/payments.tsx";
import type { PaneProps } from "../project/project-store.ts";

const FORMS = { mail: MailSetup, payments: PaymentsSetup, ai: AiSetup };

export function Connection({ project, name }: PaneProps & { name: ConnectionName }) {
  const Form = FORMS[name];
  return <Form project={project} />;
}
