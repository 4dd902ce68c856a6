import { Slot } from "@radix-ui/react-slot";
import { cva, type VariantProps } from "class-variance-authority";
import { Command } from "cmdk";
import useEmblaCarousel from "embla-carousel-react";
import { type ComponentProps, useState } from "react";
import { type DateRange, DayPicker } from "react-day-picker";
import { FaGithub } from "react-icons/fa";
import { Toaster, toast } from "sonner";

const look = cva("p-2", { variants: { tone: { loud: "font-bold", quiet: "" } } });

function Button({ tone, asChild, className, ...props }: ComponentProps<"button"> & VariantProps<typeof look> & { asChild?: boolean }) {
  const Tag = asChild ? Slot : "button";
  return <Tag className={look({ tone, className })} {...props} />;
}

export function Widgets() {
  const [range, setRange] = useState<DateRange>();
  const [viewport, carousel] = useEmblaCarousel({ loop: true });
  // @ts-expect-error
  toast.success("Saved", { duration: "long" });
  // @ts-expect-error
  carousel?.scrollNxet();
  return (
    <div ref={viewport}>
      <Toaster richColors position="top-center" />
      <Button tone="loud" onClick={() => toast("Hello", { action: { label: "Undo", onClick: () => carousel?.scrollNext() } })}><FaGithub size={20} className="mr-2" /></Button>
      <Command label="Find"><Command.Input placeholder="Find" onValueChange={(text) => text.trim()} /><Command.List><Command.Item onSelect={(value) => value.trim()}>One</Command.Item></Command.List></Command>
      <DayPicker mode="range" selected={range} onSelect={setRange} disabled={{ before: new Date() }} />
      {/* @ts-expect-error */}
      <Button tone="shrill" />
      {/* @ts-expect-error */}
      <DayPicker mode="several" />
      {/* @ts-expect-error */}
      <Command loop="yes" />
      {/* @ts-expect-error */}
      <FaGithub size={[]} />
    </div>
  );
}
