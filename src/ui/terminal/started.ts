import { myId } from "../account/session.ts";

export interface Started {
  id: string;
  command: string;
}

/** The command that this tab has running in a project, kept so that it can still be stopped after a reload. */
export function startedInTab(projectId: string) {
  const key = `capsule-builder:running-v1:${myId()}:${projectId}`;
  return {
    read(): Started | undefined {
      try {
        return JSON.parse(sessionStorage.getItem(key) ?? "null") ?? undefined;
      } catch {
        return undefined;
      }
    },
    write(started: Started | undefined): void {
      try {
        if (started) sessionStorage.setItem(key, JSON.stringify(started));
        else sessionStorage.removeItem(key);
      } catch {
        // Storage is full or turned off.
      }
    },
  };
}
