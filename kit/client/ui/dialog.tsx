import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button";
import { CROSS, Icon } from "./icon";
import { type Classes, cn, styled } from "./props";

interface DialogProps extends Classes {
  open: boolean;
  onClose(): void;
  title: ComponentChildren;
  description?: ComponentChildren;
  children?: ComponentChildren;
}

function Modal({ onClose, title, description, children, ...props }: DialogProps) {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing gives the focus back to what had it.
    return () => dialog?.close();
  }, []);

  function closeFromOutside(event: MouseEvent) {
    if (!ref.current || event.target !== ref.current) return;
    const { left, right, top, bottom } = ref.current.getBoundingClientRect();
    if (event.clientX >= left && event.clientX <= right && event.clientY >= top && event.clientY <= bottom) return;
    event.preventDefault();
    onClose();
  }

  return (
    <dialog
      ref={ref}
      aria-labelledby={`${id}-title`}
      aria-describedby={description ? `${id}-text` : undefined}
      class={cn("ui-dialog", props.class, props.className)}
      onClose={() => ref.current && onClose()}
      onMouseDown={closeFromOutside}
    >
      <div class="grid gap-1.5 pr-8">
        <h2 id={`${id}-title`} class="ui-title">
          {title}
        </h2>
        {description && (
          <p id={`${id}-text`} class="ui-hint">
            {description}
          </p>
        )}
      </div>
      {children}
      <Button variant="ghost" size="icon" aria-label="Close" class="absolute top-4 right-4" onClick={() => onClose()}>
        <Icon d={CROSS} />
      </Button>
    </dialog>
  );
}

/** Its children exist only while it is open. The first control in it takes the focus. */
export const Dialog = (props: DialogProps) => (props.open ? <Modal {...props} /> : null);

export const DialogFooter = styled("div", "ui-dialog-footer");
