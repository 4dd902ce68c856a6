import type { ProjectCommand } from "../command.ts";
import { browseCommand } from "./browse.ts";
import { buildCommand } from "./build.ts";
import { dbCommand } from "./db.ts";
import { deployCommand } from "./deploy.ts";
import { gitCommand } from "./git.ts";
import { imagesCommand } from "./images.ts";
import { jobsCommand } from "./jobs.ts";
import { lintCommand } from "./lint.ts";
import { logsCommand } from "./logs.ts";
import { mailCommand } from "./mail.ts";
import { npmCommand } from "./npm.ts";
import { privacyCommand } from "./privacy.ts";
import { setupCommand } from "./setup.ts";
import { testsCommand } from "./tests.ts";

export const PROJECT_COMMANDS: ProjectCommand[] = [
  buildCommand,
  lintCommand,
  testsCommand,
  browseCommand,
  setupCommand,
  deployCommand,
  logsCommand,
  dbCommand,
  jobsCommand,
  mailCommand,
  privacyCommand,
  imagesCommand,
  npmCommand,
  gitCommand,
];
