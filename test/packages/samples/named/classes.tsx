import "@fontsource/inter";
import "@fontsource/inter/700.css";
import { type ClassValue, clsx } from "clsx";
import type * as React from "react";
import { twMerge } from "tailwind-merge";

const cn = (...inputs: ClassValue[]) => twMerge(clsx(inputs));

interface ButtonProps extends React.ButtonHTMLAttributes<HTMLButtonElement> {
  isQuiet?: boolean;
}

export const Button = ({ className, isQuiet, ...props }: ButtonProps) => <button className={cn("p-2", { border: isQuiet }, className)} {...props} />;
export const Box = ({ className, ...props }: React.ComponentProps<"div">) => <div className={twMerge("p-2", className)} {...props} />;

export function Search({ onDone }: { onDone: (text: string) => void }) {
  const submit = (event: React.FormEvent) => event.preventDefault();
  const press = (event: React.KeyboardEvent) => event.key === "Enter" && onDone("");
  const click = (event: React.MouseEvent) => event.stopPropagation();
  const change: React.ChangeEventHandler<HTMLInputElement> = (event) => onDone(event.target.value);
  // @ts-expect-error
  twMerge(1).length.trim();
  return <form onSubmit={submit} onClick={click}><input onKeyDown={press} onChange={change} onInput={change} /></form>;
}
