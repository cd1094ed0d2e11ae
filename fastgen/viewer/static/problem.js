// An error: over the map, which fades, and beside the control that can mend it.

import { byId, showText } from "./dom.js";

// Of the controls that could mend an error, this gives the one that was touched last.
export function suspectOf(error, touched) {
  const suspects = error?.suspects ?? [];
  return touched.find(id => suspects.includes(id)) ?? suspects[0];
}

export function problemView() {
  let message = null; // This is the element beside the control, if the error has one.
  const reveal = () => message.parentElement.scrollIntoView({ block: "nearest" });
  byId("reveal").onclick = reveal;

  return ({ error, suspect, shown }) => {
    document.body.classList.toggle("out-of-date", Boolean(error));
    showText(byId("problem"), error ? `${shown ? "This map is out of date. " : ""}${error.message}` : "");

    const earlier = message;
    message = byId(`message-${suspect}`);
    for (const each of document.querySelectorAll(".message")) {
      const control = byId(each.id.replace("message", "field"));
      showText(each, each === message ? error.message : "");
      if (control) control.ariaInvalid = each === message;
    }
    byId("reveal").hidden = !message;

    // The panel must not scroll away from a control that is in use.
    const inUse = document.activeElement.closest(".field");
    if (message && message !== earlier && (!inUse || inUse.contains(message))) reveal();
  };
}
