import * as Dialog from "@radix-ui/react-dialog";
import * as Menu from "@radix-ui/react-dropdown-menu";
import * as React from "react";

const Overlay = React.forwardRef<React.ElementRef<typeof Dialog.Overlay>, React.ComponentPropsWithoutRef<typeof Dialog.Overlay>>(
  ({ className, ...props }, ref) => <Dialog.Overlay ref={ref} className={`fixed ${className}`} {...props} />,
);
Overlay.displayName = Dialog.Overlay.displayName;

const Title = React.forwardRef<React.ComponentRef<typeof Dialog.Title>, React.HTMLAttributes<HTMLHeadingElement>>((props, ref) => <Dialog.Title ref={ref} {...props} />);

function Item({ inset, ...props }: React.ComponentProps<typeof Menu.Item> & { inset?: boolean }) {
  return <Menu.Item data-inset={inset} {...props} />;
}

export function Layers() {
  const [open, setOpen] = React.useState(false);
  const content = React.useRef<HTMLDivElement>(null);
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild><button type="button">Open</button></Dialog.Trigger>
      <Dialog.Portal>
        <Overlay />
        <Dialog.Content ref={content} aria-describedby={undefined} style={{ top: 0 }} onEscapeKeyDown={(event) => event.preventDefault()} onInteractOutside={(event) => event.preventDefault()}>
          <Title>Edit</Title>
          <Dialog.Close className="p-2" onClick={(event) => event.currentTarget.blur()} />
        </Dialog.Content>
      </Dialog.Portal>
      <Menu.Root>
        <Menu.Trigger disabled={open}>More</Menu.Trigger>
        <Menu.Content align="end" sideOffset={4}>
          <Item inset onSelect={(event) => event.preventDefault()}>Rename</Item>
          <Menu.CheckboxItem checked={open} onCheckedChange={(checked) => setOpen(checked)} />
        </Menu.Content>
        {/* @ts-expect-error */}
        <Menu.Content align="middle" />
        {/* @ts-expect-error */}
        <Dialog.Trigger asChlid />
        {/* @ts-expect-error */}
        <Dialog.Body />
      </Menu.Root>
    </Dialog.Root>
  );
}
