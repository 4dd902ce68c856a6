import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { WINDOW } from "./controls.ts";
import { makeHome } from "./home.ts";
import { findProgram } from "./programs.ts";
import { until } from "./until.ts";

/** In a process group of its own, so that one signal reaches all that it starts. */
async function startGroup(program: string, args: string[], options: SpawnOptions, signal: NodeJS.Signals) {
  const child = spawn(program, args, { ...options, detached: true });
  await once(child, "spawn");
  const exited = once(child, "exit");
  function kill() {
    process.off("exit", kill);
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    return exited;
  }
  process.prependListener("exit", kill);
  return { child, exited, kill };
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** WebKitGTK has no headless mode. With no window manager, each browser needs a screen to itself to keep the focus. */
async function startScreen() {
  const args = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", `${WINDOW.width}x${WINDOW.height + 100}x24`];
  // SIGTERM lets it remove its socket.
  const xvfb = await startGroup(findProgram("Xvfb"), args, { stdio: ["ignore", "pipe", "ignore"] }, "SIGTERM");
  const failed = xvfb.exited.then(() => Promise.reject(new Error("Xvfb exited before it opened a display.")));
  const [number] = await Promise.race([once(xvfb.child.stdout, "data"), failed]);
  return { display: `:${String(number).trim()}`, stop: xvfb.kill };
}

/** A WebDriver server, which serves one session: one MiniBrowser that keeps nothing on disk. */
export async function startWebKitDriver() {
  const program = findProgram("WebKitWebDriver");
  const screen = await startScreen();
  const home = makeHome();
  const port = await freePort();
  const env = {
    ...home.env,
    DISPLAY: screen.display,
    // Without these, GTK starts a session bus and its services, which outlive the browser.
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    GSETTINGS_BACKEND: "memory",
    NO_AT_BRIDGE: "1",
  };
  const driver = await startGroup(program, [`--port=${port}`, "--host=127.0.0.1"], { env, stdio: "ignore" }, "SIGKILL");
  const url = `http://127.0.0.1:${port}`;
  await until(async () => (await fetch(`${url}/status`)).json(), "WebKitWebDriver to listen");
  async function stop() {
    await driver.kill();
    await screen.stop();
    home.remove();
  }
  return { url, stop };
}
