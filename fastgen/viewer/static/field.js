// The control for one declared field.

import { clamp, element, options, showValue, spoken } from "./dom.js";
import { expressionBox } from "./expression.js";

const KEY_PAUSE = 1000; // After so many milliseconds, a key starts a new edit.
const LEAST_DRAWING_ROWS = 5;
const MOST_DRAWING_ROWS = 40;

export const messageFor = id => element("p", { className: "message", id: `message-${id}` });

// `change` turns the control's text into a change of the state. `factsIn` finds its `text` in a scene, and perhaps
// its `automatic` value, whether it `isIdle` for now, and the `span` of a mistake in its text.
export function fieldControl(store, { id, name, schema, change, factsIn }, ...extras) {
  const { input, box = input, read = () => input.value, write = text => showValue(input, text) } = inputFor(schema);
  const slider = sliderFor(schema);
  const onEdit = text => store.step(change(text), id);
  const onSettle = () => store.endGesture();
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

  function refresh(scene) {
    const { text = String(schema.default ?? ""), automatic, isIdle = false, span } = factsIn(scene);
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
  return element("div", { className: "field", title, refresh }, label, inputs, messageFor(id));
}

export function refreshControls(scene) {
  for (const control of document.querySelectorAll(".field")) control.refresh(scene);
}

// Each kind gives an `input`, and its own `box`, `read` or `write` if the usual one will not do.
function inputFor(schema) {
  if (schema.type === "boolean") return checkbox();
  if (schema.row_end) return drawing(schema.row_end);
  if (schema.expression) return expressionBox(schema.default ?? (schema.default === null ? "optional" : ""));
  return { input: schema.enum ? element("select", {}, ...options(schema.enum)) : textBox(schema) };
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
    input.rows = clamp(input.value.split("\n").length + 1, LEAST_DRAWING_ROWS, MOST_DRAWING_ROWS);
  }
  return { input, read, write };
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
