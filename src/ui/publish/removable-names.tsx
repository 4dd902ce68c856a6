import { type LucideIcon, X } from "lucide-preact";
import { Button } from "../components/button.tsx";

interface RemovableNamesProps {
  icon: LucideIcon;
  names: string[];
  onRemove(name: string): unknown;
}

export const RemovableNames = ({ icon: Icon, names, onRemove }: RemovableNamesProps) => (
  <ul class="rows">
    {names.map((name) => (
      <li key={name}>
        <Icon />
        <code>{name}</code>
        <Button variant="quiet" icon={X} label={`Remove ${name}`} onClick={() => onRemove(name)} />
      </li>
    ))}
  </ul>
);
