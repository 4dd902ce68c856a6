const MARKUP = `<form method="dialog">
  <h1 id="heading">Sign in as a test user</h1>
  <p>A test user stands in for a Google account. A name always gives the same user, and “Owner” is the app’s owner.</p>
  <label>Name <input name="name" required maxlength="60" pattern=".*\\S.*" autocomplete="off"></label>
  <div><button value="ok">Sign in</button><button formnovalidate>Cancel</button></div>
</form>`;

/** Gives `undefined` when the person backs out. */
export function askForName(): Promise<string | undefined> {
  const dialog = Object.assign(document.createElement("dialog"), { innerHTML: MARKUP });
  dialog.setAttribute("aria-labelledby", "heading");
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "ok" ? dialog.querySelector("input")?.value.trim() : undefined);
      dialog.remove();
    };
  });
}
