// Making and changing elements, and other small tools. Text only ever enters the page as text.

export const byId = id => document.getElementById(id);
export const spoken = name => name.replaceAll("_", " ");
export const counted = number => number.toLocaleString("en");
export const options = names => names.map(name => new Option(name));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const isTextBox = target => target.matches("input[type=text], textarea");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Setting the same text again would undo a selection, and have a screen reader repeat it.
export function showText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// The same for a control, whose caret would jump.
export function showValue(control, value) {
  if (control.value !== value) control.value = value;
}

const builtFrom = new WeakMap();

// Children are built again only when `data` differs, and focus then returns to the control with the same id.
export function showChildren(target, data, build) {
  const key = JSON.stringify(data);
  const focused = document.activeElement;
  if (builtFrom.get(target) === key) return;
  builtFrom.set(target, key);
  target.replaceChildren(...build());
  if (!focused.isConnected) byId(focused.id)?.focus();
}

// This gives a canvas's context, cleared, with a pixel for each of the screen's.
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(side => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  return context;
}
