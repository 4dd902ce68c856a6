import { Check, ChevronRight, Loader2, type LucideIcon, type LucideProps, Trash2 as Trash } from "lucide-react";

const LINKS: { label: string; icon: LucideIcon }[] = [{ label: "Done", icon: Check }];
const Spinner = (props: LucideProps) => <Loader2 className="animate-spin" {...props} />;

export const Icons = () => (
  <nav>
    {LINKS.map(({ label, icon: Icon }) => (
      <Icon key={label} className="size-4" size={16} strokeWidth={1.5} aria-hidden="true" />
    ))}
    <ChevronRight class="size-4" onClick={(event) => event.stopPropagation()} />
    <Spinner color="red" />
    {/* @ts-expect-error */}
    <Trash size={{ width: 3 }} />
    {/* @ts-expect-error */}
    <Trash colour="red" />
  </nav>
);
