import { Dialog, DialogPanel, Listbox, ListboxButton, ListboxOption, ListboxOptions, Menu, MenuButton, MenuItem, MenuItems, Switch, Transition } from "@headlessui/react";
import { Fragment, useState } from "react";

export function Headless() {
  const [isOn, setOn] = useState(false);
  const [size, setSize] = useState("small");
  return (
    <Transition show={isOn} as={Fragment}>
      <Dialog open={isOn} onClose={() => setOn(false)} className="relative">
        <DialogPanel transition className="p-4">
          <Switch checked={isOn} onChange={setOn} />
          <Menu as="div" className="relative"><MenuButton className="p-2">More</MenuButton><MenuItems anchor="bottom"><MenuItem>{({ focus }) => <a href="/">{focus}</a>}</MenuItem><MenuItem as="a" href="/">Home</MenuItem></MenuItems></Menu>
          <Listbox value={size} onChange={setSize}><ListboxButton>{size}</ListboxButton><ListboxOptions><ListboxOption value="small" /></ListboxOptions></Listbox>
          {/* @ts-expect-error */}
          <Switch checked="on" />
        </DialogPanel>
      </Dialog>
    </Transition>
  );
}
