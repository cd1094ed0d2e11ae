// The control for one declared field.

import { element, showValue, spoken } from "./dom.js";
import { expressionBox } from "./expression.js";

const KEY_PAUSE = 1000; // After so many milliseconds, a key starts a new edit.
const LEAST_DRAWING_ROWS = 5;
const MOST_DRAWING_ROWS = 40;

export const messageFor = id => element("p", { className: "message", id: `message-${id}` });

// The element has a method `show`, which takes the field's text (or undefined) and these optional facts:
// its `automatic` value, whether it `isIdle` for now, and the `span` of a mistake in its text.
export function fieldControl(id, name, schema, { onEdit, onSettle }, ...extras) {
  const { input, box = input, slider, read, write } = inputsFor(schema);
  const { placeholder = "" } = input;
  let pause;

  // One step for each key would soon push all else out of the browser's short history.
  function settleSoon({ target }) {
    clearTimeout(pause);
    pause = setTimeout(() => document.activeElement === target && onSettle(), KEY_PAUSE);
  }

  input.id = `field-${id}`;
  input.setAttribute("aria-describedby", `message-${id}`);
  input.onchange = onSettle;
  input.oninput = event => {
    onEdit(read());
    settleSoon(event);
  };
  if (slider) {
    slider.ariaLabel = `${spoken(name)} slider`;
    slider.oninput = () => onEdit(slider.value);
    slider.onchange = settleSoon;
    slider.onpointerdown = slider.onblur = onSettle;
  }

  function show(text = String(schema.default ?? ""), { automatic, isIdle = false, span } = {}) {
    input.placeholder = automatic === undefined ? placeholder : `auto ${automatic}`;
    write(text, span);
    input.disabled = isIdle;
    if (!slider) return;
    const inUse = [parseFloat(text), automatic, schema.default].find(Number.isFinite);
    if (inUse !== undefined) showValue(slider, String(inUse));
    slider.disabled = isIdle;
    slider.hidden = Boolean(schema.expression) && Number.isNaN(Number(text));
  }

  const label = element("label", { htmlFor: input.id }, spoken(name));
  const inputs = element("div", { className: "inputs" }, ...(slider ? [slider] : []), box, ...extras);
  const title = (schema.description ?? "") + (schema.only_with ? ` Only with ${spoken(schema.only_with)}.` : "");
  return element("div", { className: "field", title, show }, label, inputs, messageFor(id));
}

function inputsFor(schema) {
  if (schema.type === "boolean") return checkbox();
  if (schema.row_end) return drawing(schema.row_end);
  if (schema.expression) return expression(schema);
  const input = schema.enum ? element("select", {}, ...schema.enum.map(each => new Option(each))) : textBox(schema);
  return { input, slider: sliderFor(schema), read: () => input.value, write: text => showValue(input, text) };
}

function checkbox() {
  const input = element("input", { type: "checkbox" });
  return { input, read: () => String(input.checked), write: text => (input.checked = text.toLowerCase() === "true") };
}

// The field's text has `rowEnd` for each line break, unless that would lose an indent or a symbol of the picture.
function drawing(rowEnd) {
  const input = element("textarea", { className: "drawing", spellcheck: false, wrap: "off" });
  const needsLines = text => /[ \t]/.test(text) || text.includes(rowEnd);
  const read = () => (needsLines(input.value) ? input.value : input.value.replaceAll("\n", rowEnd));
  function write(text) {
    if (read() !== text) showValue(input, text.includes("\n") ? text : text.replaceAll(rowEnd, "\n"));
    input.rows = Math.min(Math.max(input.value.split("\n").length + 1, LEAST_DRAWING_ROWS), MOST_DRAWING_ROWS);
  }
  return { input, read, write };
}

function expression(schema) {
  const { input, box, mark } = expressionBox(schema.default ?? (schema.default === null ? "optional" : ""));
  function write(text, span) {
    showValue(input, text);
    mark(span);
  }
  return { input, box, slider: sliderFor(schema), read: () => input.value, write };
}

function textBox({ type, default: usual = "" }) {
  const isText = type === "string";
  const placeholder = usual ?? (isText ? "optional" : "auto");
  const inputMode = isText ? "text" : "decimal";
  return element("input", { type: "text", placeholder, spellcheck: false, autocomplete: "off", inputMode });
}

function sliderFor({ type, minimum = 0, maximum, usual_maximum: max = type === "number" && maximum }) {
  return max ? element("input", { type: "range", min: minimum, max, step: type === "number" ? 0.01 : 1 }) : null;
}
