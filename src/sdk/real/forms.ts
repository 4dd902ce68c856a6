import { nameOf } from "../headless/accessibility.ts";
import { tellUnsent } from "./journal.ts";

let isAppAsking = false;

function noteInvalid({ target }: Event): void {
  const field = target as HTMLInputElement;
  if (isAppAsking || field.form?.querySelector(":invalid:not(fieldset)") !== field) return;
  const { validity, validationMessage } = field;
  const fault = validity.valueMissing ? "is required" : `says: ${validationMessage}`;
  tellUnsent(`the field ${JSON.stringify(nameOf(field) || field.name || field.type)} ${fault}`);
}

/** A browser stops a form with no more than a bubble. The same event comes when an app only asks whether it would. */
export function watchForms(): void {
  addEventListener("invalid", noteInvalid, true);
  for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement]) {
    const { checkValidity } = prototype;
    prototype.checkValidity = function () {
      isAppAsking = true;
      try {
        return checkValidity.call(this);
      } finally {
        isAppAsking = false;
      }
    };
  }
}
