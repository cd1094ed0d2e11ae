// The controls of a recipe or a stage, from its declaration.

import { withField } from "./edits.js";
import { fieldControl } from "./field.js";

export const editing = (store, id, change) => ({ onEdit: text => store.step(change(text), id), onSettle: () => store.endGesture() });

export function partControls(store, index, declaration) {
  return Object.entries(declaration?.fields ?? {}).map(([name, schema]) => {
    const id = `${index}.${name}`;
    const control = fieldControl(id, name, schema, editing(store, id, text => withField(store.state, index, name, text)));
    control.refresh = ({ state, current, suspect }) => {
      const { fields } = state.parts[index], other = schema.only_with;
      const isOff = other && String(fields[other] ?? declaration.fields[other].default).toLowerCase() !== "true";
      control.show(fields[name], current?.outline.automatic[index]?.[name], Boolean(isOff) && suspect !== id);
    };
    return control;
  });
}

export function refreshControls(target, scene) {
  for (const control of target.querySelectorAll(".field")) control.refresh(scene);
}
