import type { Kind } from "../shared/issues";

export const SAMPLE_ISSUES: { kind: Kind; title: string; open: boolean; body: string }[] = [
  {
    kind: "Chore",
    title: "Choose a name and a logo",
    open: false,
    body: "We need both before the first public release.",
  },
  {
    kind: "Bug",
    title: "The footer covers the last row on phones",
    open: false,
    body: "At 375 px the footer sits over the last row, so its button cannot be pressed.",
  },
  {
    kind: "Feature",
    title: "Export a report as CSV",
    open: true,
    body: "One row for each entry, with the same filters as the screen.",
  },
  {
    kind: "Chore",
    title: "Write the help page",
    open: true,
    body: "It should answer the five questions that support hears most.",
  },
  {
    kind: "Bug",
    title: "Dates show in the wrong time zone",
    open: true,
    body: "An entry made at 23:30 in Lisbon shows under the next day.",
  },
  {
    kind: "Feature",
    title: "Add a dark theme",
    open: true,
    body: "Follow the system's setting, with a switch to override it.",
  },
  {
    kind: "Bug",
    title: "A long title pushes the buttons off screen",
    open: true,
    body: "Paste 100 characters into the title, and Save is out of reach.",
  },
  { kind: "Feature", title: "Search by title", open: true, body: "The list is now too long to scan by eye." },
  {
    kind: "Chore",
    title: "Shrink the pictures on the home page",
    open: true,
    body: "They are 4 MB together, and the page is slow on a phone.",
  },
  {
    kind: "Feature",
    title: "Keyboard shortcuts for common actions",
    open: true,
    body: "N for a new entry, and / to search, would cover most of it.",
  },
  {
    kind: "Bug",
    title: "The sort order resets after a reload",
    open: true,
    body: "Sort by date and reload: the list is back in order of name.",
  },
  {
    kind: "Feature",
    title: "Attach a screenshot to a report",
    open: true,
    body: "A picture would save most of the questions that follow a report.",
  },
  {
    kind: "Chore",
    title: "Check every page with a screen reader",
    open: true,
    body: "Start with the forms, since their errors may not be read out.",
  },
  {
    kind: "Bug",
    title: "Saving twice makes a duplicate",
    open: true,
    body: "Press Save twice on a slow connection, and there are two entries.",
  },
];
