// WebKitGTK over classic WebDriver. Playwright drives only its own patched build of WebKit.
import pLimit from "p-limit";
import { By, Capabilities, Key, WebDriver } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { type Backend, type Controls, isXPath, type Profile, WINDOW } from "./controls.ts";
import { PATIENCE_MS } from "./until.ts";
import { startWebKitDriver } from "./webkit-processes.ts";

const CAPABILITIES = { timeouts: { pageLoad: PATIENCE_MS, script: PATIENCE_MS } };

const by = (selector: string) => (isXPath(selector) ? By.xpath(selector) : By.css(selector));

/** "ArrowLeft" is `Key.ARROW_LEFT`. */
const keyOf = (name: string): string => Key[name.replace(/\B[A-Z]/g, "_$&").toUpperCase()] ?? name;

function controlsOf(driver: WebDriver, handle: string, inTurn: ReturnType<typeof pLimit>): Controls {
  const at = <T>(frames: string[], act: () => Promise<T>) =>
    inTurn(async () => {
      await driver.switchTo().window(handle);
      for (const selector of frames) await driver.switchTo().frame(await driver.findElement(by(selector)));
      return act();
    });
  function chord(keys: string[]) {
    const actions = driver.actions();
    for (const key of keys) actions.keyDown(key);
    for (const key of keys.toReversed()) actions.keyUp(key);
    return actions.perform();
  }
  return {
    goto: (url) => at([], () => driver.get(url)),
    back: () => at([], () => driver.executeScript("history.back()")),
    reload: () => at([], () => driver.navigate().refresh()),
    url: () => at([], () => driver.getCurrentUrl()),
    evaluate: (frames, expression) => at(frames, () => driver.executeScript(`return ${expression}`)),
    click: (frames, selector) => at(frames, () => driver.findElement(by(selector)).click()),
    type: (frames, text) => at(frames, () => driver.actions().sendKeys(text).perform()),
    press: (frames, keys) => at(frames, () => chord(keys.map(keyOf))),
    screenshot: () => at([], async () => Buffer.from(await driver.takeScreenshot(), "base64")),
  };
}

async function newProfile(): Promise<Profile> {
  const server = await startWebKitDriver();
  try {
    const driver = WebDriver.createSession(new Executor(new HttpClient(server.url)), new Capabilities(CAPABILITIES));
    await driver.manage().window().setRect(WINDOW);
    // A session has one current tab and frame, so its commands take turns.
    const inTurn = pLimit(1);
    let isFirst = true;
    const newTab = () =>
      inTurn(async () => {
        if (!isFirst) {
          await driver.switchTo().defaultContent();
          await driver.switchTo().newWindow("tab");
        }
        isFirst = false;
        return controlsOf(driver, await driver.getWindowHandle(), inTurn);
      });
    return { newTab, close: server.stop };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

/** Each profile is a browser of its own, so there is nothing shared to start or stop. */
export const launchWebKit = async (): Promise<Backend> => ({ newProfile, close: async () => {} });
