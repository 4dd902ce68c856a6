import { type ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";

/** A killed process runs no handler, but its pipes close. So a shell waits at the end of one, and then kills `child`. */
function guard(child: ChildProcess): void {
  const watchdog = spawn("/bin/sh", ["-c", `read _; kill -9 ${child.pid}`], { stdio: ["pipe", "ignore", "ignore"] });
  watchdog.on("error", ({ message }) => console.warn(`If the builder is killed, workerd will outlive it: ${message}`));
  // The id may go to another process from then on.
  child.once("exit", () => watchdog.kill("SIGKILL"));
}

function guardIfWorkerd(message: unknown): void {
  const child = (message as { process: ChildProcess }).process;
  child.once("spawn", () => child.spawnfile.includes("workerd") && guard(child));
}

/**
 * Makes each workerd that this process starts from now on end with it, even after SIGKILL. Miniflare tells nobody of its
 * process, and starts another after a crash. Windows ends a process's children by itself.
 */
export function endWorkerdWithThisProcess(): void {
  if (process.platform === "win32") return;
  unsubscribe("child_process", guardIfWorkerd);
  subscribe("child_process", guardIfWorkerd);
}
