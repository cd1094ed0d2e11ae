// An error: over the map, which fades, and beside the control that can mend it.

import { byId, showText } from "./dom.js";

// Of the controls that could mend it, the one that was touched last.
export function suspectOf(error, touched) {
  const suspects = error?.suspects ?? [];
  return touched.find(id => suspects.includes(id)) ?? suspects[0];
}

export function showProblem({ error, suspect, shown }) {
  document.body.classList.toggle("out-of-date", Boolean(error));
  showText(byId("problem"), error ? `${shown ? "This map is out of date. " : ""}${error.message}` : "");
  for (const each of document.querySelectorAll(".message")) {
    const isSuspect = each.id === `message-${suspect}`, control = byId(each.id.replace("message", "field"));
    showText(each, isSuspect ? error.message : "");
    if (control) control.ariaInvalid = isSuspect;
  }
}
