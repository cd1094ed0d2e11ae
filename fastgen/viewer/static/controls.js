// The side panel's controls, made from a recipe's declared fields. Text only ever enters the page as text.

export const byId = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function showFields(fields, state, { onChange, onNewSeed }) {
  byId("fields").replaceChildren(...Object.entries(fields).map(([name, schema]) => {
    const value = state[name] ?? String(schema.default ?? "");
    const inputs = inputsFor(name, schema, value);
    inputs.at(-1).id = `field-${name}`;
    for (const input of inputs) {
      input.oninput = () => {
        const text = input.type === "checkbox" ? String(input.checked) : input.value;
        for (const twin of inputs) if (twin !== input) twin.value = text;
        onChange(name, text);
      };
    }
    const label = element("label", { htmlFor: `field-${name}` }, name.replaceAll("_", " "));
    const extra = name === "seed" ? [element("button", { onclick: onNewSeed, title: "Or click the map" }, "New")] : [];
    const message = element("p", { className: "message", id: `message-${name}`, role: "alert" });
    return element("div", { className: "field", title: schema.description }, label, ...inputs, ...extra, message);
  }));
}

function inputsFor(name, schema, value) {
  if (schema.enum) return [element("select", {}, ...schema.enum.map(each => new Option(each, each, false, each === value)))];
  if (schema.type === "boolean") return [element("input", { type: "checkbox", checked: value === "true" })];
  const placeholder = schema.default === null ? "auto" : String(schema.default ?? "");
  const box = element("input", { type: "text", value, placeholder, spellcheck: false });
  if (schema.type === "string") return [box];
  box.inputMode = "decimal";
  const step = schema.type === "number" ? 0.01 : 1, max = schema.usual_maximum ?? (step < 1 ? schema.maximum : null);
  if (!max) return [box];
  return [element("input", { type: "range", min: schema.minimum, max, step, value: value || 0, ariaLabel: `${name} slider` }), box];
}

// Beside its control, or else above the map.
export function showError(error) {
  const target = error && (byId(`message-${error.field}`) ?? byId("problem"));
  for (const each of document.querySelectorAll("[role=alert]")) showText(each, each === target ? error.message : "");
  for (const input of byId("fields").querySelectorAll("input")) input.ariaInvalid = input.id === `field-${error?.field}`;
}

export function showMetrics(metrics) {
  byId("metrics").replaceChildren(...Object.entries(metrics).map(([name, value]) => {
    const text = name.endsWith("_share") ? `${(100 * value).toFixed(1)}%` : value.toLocaleString("en");
    return element("div", {}, element("dt", {}, name.replace("_", " ")), element("dd", { id: name }, text));
  }));
}

// Setting the same text again would undo a selection, and have a screen reader repeat it.
export function showText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}
