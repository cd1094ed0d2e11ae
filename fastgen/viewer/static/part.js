// The controls of a recipe or a stage, from its declaration.

import { withField } from "./edits.js";
import { fieldControl } from "./field.js";

export function partControls(store, index, declaration) {
  return Object.entries(declaration?.fields ?? {}).map(([name, schema]) => {
    const id = `${index}.${name}`;
    const change = text => withField(store.state, index, name, text);
    function factsIn({ state, current, error, suspect }) {
      const { fields } = state.parts[index];
      const other = schema.only_with;
      const isOff = other && String(fields[other] ?? declaration.fields[other].default).toLowerCase() !== "true";
      return {
        text: fields[name],
        automatic: current?.outline.automatic[index]?.[name],
        isIdle: Boolean(isOff) && suspect !== id,
        span: suspect === id ? error.span : null,
      };
    }
    return fieldControl(store, { id, name, schema, change, factsIn });
  });
}
