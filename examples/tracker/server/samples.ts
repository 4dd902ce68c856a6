import type { Kind } from "../shared/issues";

export const SAMPLE_ISSUES: { kind: Kind; title: string; open: boolean }[] = [
  { kind: "Chore", title: "Choose a name and a logo", open: false },
  { kind: "Bug", title: "The footer covers the last row on phones", open: false },
  { kind: "Feature", title: "Export a report as CSV", open: true },
  { kind: "Chore", title: "Write the help page", open: true },
  { kind: "Bug", title: "Dates show in the wrong time zone", open: true },
  { kind: "Feature", title: "Add a dark theme", open: true },
  { kind: "Bug", title: "A long title pushes the buttons off screen", open: true },
  { kind: "Feature", title: "Search by title", open: true },
  { kind: "Chore", title: "Shrink the pictures on the home page", open: true },
  { kind: "Feature", title: "Keyboard shortcuts for common actions", open: true },
  { kind: "Bug", title: "The sort order resets after a reload", open: true },
  { kind: "Feature", title: "Attach a screenshot to a report", open: true },
  { kind: "Chore", title: "Check every page with a screen reader", open: true },
  { kind: "Bug", title: "Saving twice makes a duplicate", open: true },
];
