import { defineTool, type ToolRegistration } from "@earendil-works/pi-durable";
import { arr, obj, opt, str, unsafe } from "@earendil-works/pi-schema";
import { sha256Hex } from "../../lib/digest.ts";
import { parseInput } from "../../protocol/errors.ts";
import { type Form, FormRequest } from "../../protocol/forms.ts";
import { CONNECTION_NAMES } from "../../protocol/setup-names.ts";

const SHOWN =
  "The form is shown. Its answer is the next message, unless the person writes something else in its place.";

const open = { open: true } as const;

/** The call returns at once. The run then makes no request until the form is answered. */
export const createAskTool = (show: (form: Form) => Promise<void>): ToolRegistration =>
  defineTool({
    name: "ask",
    description: "Show the person a form for what only they can give, and wait. Secrets stay hidden.",
    parameters: obj(
      {
        why: str(),
        questions: opt(arr(obj({ text: str(), choices: opt(arr(str())) }, open))),
        secrets: opt(arr(obj({ name: str(), where: opt(str()), link: opt(str()) }, open))),
        hosts: opt(arr(str())),
        // Some providers refuse an enum with no type, which `oneOf` would give.
        connect: opt(arr(unsafe<string>({ type: "string", enum: [...CONNECTION_NAMES] }))),
      },
      open,
    ),
    replay: "safe",
    async execute(args, { taskId }) {
      const request = parseInput(FormRequest, args);
      const { questions, secrets, hosts, connect } = request;
      if (questions.length + secrets.length + hosts.length + connect.length === 0)
        throw new Error("The form is empty. Give questions, secrets, hosts or connect");
      await show({ ...request, id: sha256Hex(`form:${taskId}`).slice(0, 12) });
      return { output: [{ type: "text" as const, text: SHOWN }] };
    },
  });
