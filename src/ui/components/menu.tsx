import { Ellipsis, type LucideIcon } from "lucide-preact";
import { Button } from "./button.tsx";
import { Popover } from "./popover.tsx";

export interface MenuItem {
  icon: LucideIcon;
  label: string;
  run(): unknown;
}

export const Menu = ({ label, items }: { label: string; items: MenuItem[] }) => (
  <Popover label={label} icon={Ellipsis} narrow>
    {(close: () => void) =>
      items.map((item) => (
        <Button
          key={item.label}
          variant="quiet"
          icon={item.icon}
          onClick={() => {
            close();
            item.run();
          }}
        >
          {item.label}
        </Button>
      ))
    }
  </Popover>
);
