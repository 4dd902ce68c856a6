/** A tab as its engine's library drives it. `frames` holds the selector of each frame on the way down from the page. */
export interface Controls {
  goto(url: string): Promise<unknown>;
  back(): Promise<unknown>;
  reload(): Promise<unknown>;
  url(): Promise<string>;
  /** Gives an expression's value, awaited. */
  evaluate(frames: string[], expression: string): Promise<unknown>;
  click(frames: string[], selector: string): Promise<unknown>;
  type(frames: string[], text: string): Promise<unknown>;
  /** Keys that are held together, by their names in `KeyboardEvent.key`. */
  press(frames: string[], keys: string[]): Promise<unknown>;
  screenshot(): Promise<Uint8Array>;
}

/** One person's cookies and storage. */
export interface Profile {
  newTab(): Promise<Controls>;
  close(): Promise<unknown>;
}

export interface Backend {
  newProfile(): Promise<Profile>;
  close(): Promise<unknown>;
}

export const WINDOW = { width: 1280, height: 800 };

export const isXPath = (selector: string) => selector.startsWith("//");
