// The box for a field or a mask. It grows with its text, and can mark the place of a mistake.
//
// A text box cannot style part of its text. So an unseen copy of the text lies behind it, and carries the mark.

import { element, showChildren, showValue } from "./dom.js";

export function expressionBox(placeholder) {
  const input = element("textarea", { rows: 1, placeholder, spellcheck: false });
  const copy = element("div", { ariaHidden: true });
  const box = element("div", { className: "expression" }, copy, input);

  // Enter ends the edit, as it does in any other box.
  input.onkeydown = event => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.dispatchEvent(new Event("change"));
  };

  // `span` is the start and the stop of the mistake, counted in whole characters as Python counts them.
  function write(value, span) {
    showValue(input, value);
    const text = input.value || input.placeholder;
    showChildren(copy, [text, span], () => {
      if (!span) return [text, " "];
      const characters = [...text];
      const slice = (start, stop) => characters.slice(start, stop).join("");
      const [start, stop] = span;
      return [slice(0, start), element("mark", {}, slice(start, stop) || " "), slice(stop), " "];
    });
  }

  return { input, box, write };
}
