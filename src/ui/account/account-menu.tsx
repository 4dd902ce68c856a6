import { CircleUserRound, LogOut, Moon, Sun, SunMoon } from "lucide-preact";
import { Button } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { Popover } from "../components/popover.tsx";
import { Segmented } from "../components/segmented.tsx";
import { useTask } from "../lib/task.ts";
import { signOut } from "./session.ts";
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
      <Segmented label="Theme" options={THEMES} value={theme} />
      <Button variant="quiet" icon={LogOut} busy={task.busy.value} onClick={() => task.run(signOut)}>
        Sign out
      </Button>
      <Problem text={task.error.value} />
    </Popover>
  );
}
