import { browse } from "../../operations/browse.ts";
import { GUEST } from "../../operations/browse-accounts.ts";
import { Candidate } from "../../operations/candidate.ts";
import { parseSteps } from "../browse-steps.ts";

import { projectCommand } from "../command.ts";

export const browseCommand = projectCommand({
  name: "browse",
  usage: "[route] [--real] [--as NAME] [steps...]",
  help: `Opens the app in a simulated page, on new scratch data, does the steps, and prints the page as text.
It fails on an uncaught error, a blank page, or a step that cannot be done.
  --real                 Uses a real browser, which has layout, canvas and files. It is slower.
  --as NAME              A signed-in test user, such as Owner. The default is "guest".
Steps. A NAME is a label or visible text, and NAME#2 is the second of that name:
  click NAME, check NAME, uncheck NAME
  fill NAME TEXT, select NAME OPTION
  type NAME TEXT         Adds the text, key by key
  submit [NAME]          The form of that field or button, or of the last one used
  press KEY              Such as Enter or Escape
  goto ROUTE, wait MS
  as NAME                Go on as another user, on the same data
In a capsule/* app, which reaches no other host here, and whose due jobs run after each step:
  advance TIME           Moves the clock by 90s, 15m, 2h or 7d, and runs the jobs and crons on the way
  fake URL ANSWER        Answers the server's fetch of what starts with URL, with JSON or text
  as NAME:ROLE,ROLE      A test user with those roles. --as takes the same
  fill Code '{code}'     Enters the newest code that <SignIn> has had emailed
With --real, also:
  drag NAME NAME         Drags the first to the middle of the second
  upload NAME PATH       Gives a file to a file input, to what opens one, or to a drop zone. sample.png is always there
  shot [WIDTH]           A picture of the page, by default at 1280 px. The page then keeps that width
  reload
Examples: browse / fill "New todo" "Buy milk" submit as Bob
          browse / --real drag "Buy milk" Done shot 375`,
  flags: { "--as": String, "--real": Boolean },
  maxArguments: 200,
  permissive: true,
  async run({ project, fs, cwd, args, signal }) {
    const [path, words] = args._[0]?.startsWith("/") ? [args._[0], args._.slice(1)] : ["/", args._];
    const isReal = args["--real"] ?? false;
    const steps = await parseSteps(words, isReal, (file) => fs.readFileBuffer(fs.resolvePath(cwd, file)));
    return browse(await Candidate.of(project, signal), { path, user: args["--as"] ?? GUEST, steps, isReal });
  },
});
