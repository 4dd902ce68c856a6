import { browse, GUEST } from "../../operations/browse.ts";
import { Candidate } from "../../operations/candidate.ts";
import { parseSteps } from "../browse-steps.ts";

import { projectCommand } from "../command.ts";

export const browseCommand = projectCommand({
  name: "browse",
  usage: "[route] [--as NAME] [steps...]",
  help: `Opens the app without a browser, on new scratch data, does the steps, and prints the page as text.
It fails on an uncaught error, a blank page, or a step that cannot be done.
  --as NAME              A signed-in test user, such as Owner. The default is "guest".
Steps. A NAME is a label or visible text, and NAME#2 is the second of that name:
  click NAME, check NAME, uncheck NAME
  fill NAME TEXT, select NAME OPTION
  submit [NAME]          The form of that field or button, or of the last one used
  press KEY              Such as Enter or Escape
  goto ROUTE, wait MS
  as NAME                Go on as another user, on the same data
Example: browse / fill "New todo" "Buy milk" submit as Bob`,
  flags: { "--as": String },
  maxArguments: 200,
  permissive: true,
  async run({ project, args, signal }) {
    const [path, words] = args._[0]?.startsWith("/") ? [args._[0], args._.slice(1)] : ["/", args._];
    const visit = { path, user: args["--as"] ?? GUEST, steps: parseSteps(words) };
    return browse(await Candidate.of(project, signal), visit);
  },
});
