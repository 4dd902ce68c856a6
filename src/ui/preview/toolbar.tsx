import { type Signal, useSignal } from "@preact/signals";
import {
  ArrowLeft,
  ArrowRight,
  Columns2,
  Monitor,
  MousePointerClick,
  RotateCw,
  Smartphone,
  Tablet,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Button } from "../components/button.tsx";
import { Form } from "../components/form.tsx";
import { Segmented } from "../components/segmented.tsx";
import type { PreviewStore } from "./preview-store.ts";
import { UserSwitch } from "./user-switch.tsx";

const DEVICES = [
  { value: "desktop", label: "Desktop", icon: Monitor },
  { value: "tablet", label: "Tablet, 768 px", icon: Tablet },
  { value: "phone", label: "Phone, 375 px", icon: Smartphone },
] as const;

export type Device = (typeof DEVICES)[number]["value"];

function AddressBar({ preview }: { preview: PreviewStore }) {
  const typed = useSignal<string>();
  const shown = typed.value ?? preview.path.value;

  function follow() {
    typed.value = undefined;
  }

  function go() {
    preview.post({ type: "navigate", path: shown.trim().replace(/^[/\\]*/, "/") });
    follow();
  }

  return (
    <Form class="address" onSubmit={go}>
      <input
        aria-label="Address"
        value={shown}
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
        onBlur={follow}
        onInput={(event) => {
          typed.value = event.currentTarget.value;
        }}
      />
    </Form>
  );
}

interface ViewOptionsProps {
  preview: PreviewStore;
  device: Signal<Device>;
  wantsTwo: Signal<boolean>;
}

export function ViewOptions({ preview, device, wantsTwo }: ViewOptionsProps) {
  const isPicking = preview.isPicking.value;
  function toggleTwo() {
    wantsTwo.value = !wantsTwo.value;
  }
  return (
    <>
      <Button
        variant="quiet"
        icon={MousePointerClick}
        label="Select an element to change"
        aria-pressed={isPicking}
        onClick={() => preview.setPicking(!isPicking)}
      />
      <Button
        variant="quiet"
        class="two-users"
        icon={Columns2}
        label="Two users side by side"
        aria-pressed={wantsTwo.value}
        onClick={toggleTwo}
      />
      {!wantsTwo.value && <Segmented label="Width" options={DEVICES} value={device} iconsOnly />}
    </>
  );
}

export function Toolbar({ preview, children }: { preview: PreviewStore; children?: ComponentChildren }) {
  const move = (delta: -1 | 1) => () => preview.post({ type: "history", delta });
  return (
    <div class="preview-toolbar">
      <Button variant="quiet" icon={ArrowLeft} label="Back" onClick={move(-1)} />
      <Button variant="quiet" class="forward" icon={ArrowRight} label="Forward" onClick={move(1)} />
      <Button variant="quiet" icon={RotateCw} label="Reload" onClick={() => preview.reload()} />
      <AddressBar preview={preview} />
      {children}
      <UserSwitch preview={preview} />
    </div>
  );
}
