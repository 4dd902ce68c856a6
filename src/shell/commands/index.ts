import type { ProjectCommand } from "../command.ts";

export const PROJECT_COMMANDS: ProjectCommand[] = [];
