import { CircleUserRound, LogOut, Moon, Sun, SunMoon, UserRoundCog } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Problem } from "../components/notice.tsx";
import { Popover } from "../components/popover.tsx";
import { Segmented } from "../components/segmented.tsx";
import { useTask } from "../lib/task.ts";
import { session, signOut } from "./session.ts";
import { theme } from "./theme.ts";

const THEMES = [
  { value: "system", label: "Auto", icon: SunMoon },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

export function AccountMenu() {
  const task = useTask();
  return (
    <Popover label="Account and theme" icon={CircleUserRound}>
      <p class="muted who">Signed in as {session.value.status === "signed-in" && session.value.me.name}</p>
      <Segmented label="Theme" options={THEMES} value={theme} />
      <Link class="button quiet" to="/account">
        <UserRoundCog /> Account
      </Link>
      <Button variant="quiet" icon={LogOut} busy={task.busy.value} onClick={() => task.run(signOut)}>
        Sign out
      </Button>
      <Problem text={task.error.value} />
    </Popover>
  );
}
