import type { ComponentChildren } from "preact";

interface FormProps {
  class?: string;
  onSubmit(): unknown;
  children: ComponentChildren;
}

/** A form that never leaves the page. */
export const Form = ({ onSubmit, ...rest }: FormProps) => (
  <form
    {...rest}
    onSubmit={(event) => {
      event.preventDefault();
      onSubmit();
    }}
  />
);
