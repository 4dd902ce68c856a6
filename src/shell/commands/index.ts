import type { ProjectCommand } from "../command.ts";
import { buildCommand } from "./build.ts";
import { deployCommand } from "./deploy.ts";
import { lintCommand } from "./lint.ts";

export const PROJECT_COMMANDS: ProjectCommand[] = [buildCommand, lintCommand, deployCommand];
