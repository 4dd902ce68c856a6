import { useSignal } from "@preact/signals";
import { Check, UserRound } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Field } from "../components/field.tsx";
import { Form } from "../components/form.tsx";
import { Popover } from "../components/popover.tsx";
import { storedForUser } from "../lib/stored.ts";
import type { PreviewStore } from "./preview-store.ts";

const MAX_REMEMBERED = 6;

/** "Owner" is the user whom an app knows as `OWNER_USER_ID`. */
const OFFERED = ["Owner", "Alice", "Bob"];
const added = storedForUser<string[]>("test-users", []);

/** Those that the app declares. The owner has them all. */
function Roles({ preview, name }: { preview: PreviewStore; name: string }) {
  const { offered, given } = preview.roles.value;
  if (offered.length === 0) return null;
  function toggle(role: string) {
    const roles = offered.filter((other) => given.includes(other) !== (other === role));
    preview.roles.value = { offered, given: roles };
    preview.post({ type: "user", name, roles });
  }
  return (
    <fieldset class="test-roles">
      <legend>Roles of {name}</legend>
      {offered.map((role) => (
        <button
          key={role}
          type="button"
          class="choice"
          aria-pressed={given.includes(role)}
          onClick={() => toggle(role)}
        >
          <Check class="tick" />
          <span class="name">{role}</span>
        </button>
      ))}
    </fieldset>
  );
}

export function UserSwitch({ preview }: { preview: PreviewStore }) {
  const typed = useSignal("");
  const current = preview.user.value;
  const account = preview.account.value;
  const shown = current ?? account ?? "Guest";
  const names = new Set([null, ...OFFERED, ...added.value, current]);

  function add(): string {
    const name = typed.value.trim();
    if (!names.has(name)) added.value = [...added.value, name].slice(-MAX_REMEMBERED);
    typed.value = "";
    return name;
  }

  return (
    <Popover icon={UserRound} class="user-switch" label={`Preview as: ${shown}`} text={shown}>
      {(close: () => void) => {
        function become(name: string | null) {
          preview.post({ type: "user", name });
          close();
        }
        return (
          <>
            <div>
              {[...names].map((name) => (
                <button
                  key={name}
                  type="button"
                  class="choice"
                  aria-pressed={name === current}
                  onClick={() => become(name)}
                >
                  <Check class="tick" />
                  <span class="name">{name ?? account ?? "Guest"}</span>
                  <small>{name === null && !account ? "Not signed in" : "Signed in"}</small>
                </button>
              ))}
            </div>
            {current !== null && current !== "Owner" && <Roles preview={preview} name={current} />}
            <Form class="inline-form" onSubmit={() => become(add())}>
              <Field
                label="Another test user"
                placeholder="Name"
                pattern=".*\S.*"
                maxLength={40}
                required
                value={typed}
              />
              <Button type="submit">Switch</Button>
            </Form>
          </>
        );
      }}
    </Popover>
  );
}
