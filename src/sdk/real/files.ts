// The browser may be on another computer, so a file reaches it as bytes and not as a path.
import type { ChosenFile } from "../../protocol/real-page.ts";

let offered: DataTransfer | undefined;

const isFileInput = (target: unknown): target is HTMLInputElement =>
  target instanceof HTMLInputElement && target.type === "file";

function choose(input: HTMLInputElement): void {
  if (!offered) return;
  input.files = offered.files;
  offered = undefined;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

export function offerFile({ name, type, base64 }: ChosenFile): void {
  offered = new DataTransfer();
  offered.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type }));
}

export function dropFile(zone: Element | undefined): boolean {
  const dataTransfer = offered;
  offered = undefined;
  if (!dataTransfer) return true;
  const isTaken = (type: string) =>
    zone?.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, dataTransfer })) === false;
  isTaken("dragenter");
  return isTaken("dragover") && isTaken("drop");
}

function onClick(event: Event): void {
  const input = event.target;
  if (!isFileInput(input)) return;
  event.preventDefault();
  choose(input);
}

/** No file dialog ever opens. */
export function installFiles(): void {
  addEventListener("click", onClick, true);
  const { click } = HTMLElement.prototype;
  const { showPicker } = HTMLInputElement.prototype;
  HTMLInputElement.prototype.click = function () {
    if (isFileInput(this) && !this.isConnected) choose(this);
    else click.call(this);
  };
  HTMLInputElement.prototype.showPicker = function () {
    if (isFileInput(this)) choose(this);
    else showPicker.call(this);
  };
}
