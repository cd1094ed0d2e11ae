// The top of the side panel: the choice of a recipe, an example or the file, and its controls.

import { byId, counted, element, options, same, showChildren, showText, showValue } from "./dom.js";
import { generatorOf, withExample, withGenerator, withRecipeOf } from "./edits.js";
import { fieldControl } from "./field.js";
import { partControls } from "./part.js";

const SEED = { type: "string", description: "A number or any text." };

export function generatorView(store, slides, { newSeed }) {
  const savedRecipe = () => slides.current?.outline.isTunable && withRecipeOf(slides.current, store.state);
  byId("tune").onclick = () => {
    if (savedRecipe()) store.step(savedRecipe());
    byId("recipe").focus();
  };

  function choose(kind, catalogue) {
    if (savedRecipe()) store.offer(savedRecipe());
    store.step(withGenerator(kind, store.recent, catalogue));
  }

  function showExamples(catalogue) {
    const list = byId("example");
    const names = Object.keys(catalogue.examples);
    showChildren(list, names, () => [new Option("Start from an example…", ""), ...options(names)]);
    list.onchange = () => list.value && store.step(withExample(list.value, catalogue));
    const isOnShow = name => same(catalogue.examples[name].parts, store.state.parts);
    showValue(list, names.find(isOnShow) ?? "");
  }

  function stateControl(name, schema, ...extras) {
    const change = text => ({ [name]: text });
    const factsIn = ({ state }) => ({ text: state[name] });
    return fieldControl(store, { id: name, name, schema, change, factsIn }, ...extras);
  }

  function recipeControls(declaration) {
    const button = element("button", { onclick: newSeed, ariaLabel: "New seed", title: "Or press N" }, "New");
    return [stateControl("seed", SEED, button), ...partControls(store, 0, declaration)];
  }

  function fileControls({ count }) {
    const description = "Which map of the batch, from 0.";
    return count > 1
      ? [stateControl("map", { type: "integer", default: 0, usual_maximum: count - 1, description })]
      : [];
  }

  return ({ state, catalogue, shown, error }) => {
    const { recipes, file } = catalogue;
    const kind = generatorOf(state);
    const list = byId("recipe");
    // The picture on show may be of a recipe, or of the file that an earlier run of the server had.
    const isOfFile = !kind && shown?.link.catalogue === catalogue && !generatorOf(shown.state);
    const outline = isOfFile ? shown.outline : {};
    showExamples(catalogue);
    showChildren(list, [file, Object.keys(recipes)], () => [
      ...(file ? [new Option(file.name, "")] : []),
      ...options(Object.keys(recipes)),
    ]);
    list.onchange = () => choose(list.value, catalogue);
    showValue(list, kind);
    showText(byId("about"), kind ? (recipes[kind]?.about ?? "") : aboutFile(file, outline));
    showChildren(byId("fields"), kind ? [kind, recipes[kind]] : file, () =>
      kind ? recipeControls(recipes[kind]) : fileControls(file),
    );
    Object.assign(byId("tune"), { hidden: !outline.isTunable, disabled: Boolean(error) });
  };
}

function aboutFile({ width, height, count, isOfOtherVersion }, { made, isTunable, caveat }) {
  const what = count > 1 ? `${counted(count)} saved maps` : "A saved map";
  const size = `${what} of ${counted(width)}x${counted(height)} cells.`;
  if (made) {
    const origin = `This one is from ${made.parts.map(part => part.kind).join(", then ")}, with seed ${made.seed}.`;
    const tuning = isTunable ? caveat && "Tuning leaves those out." : "It is too large to tune here.";
    return [size, origin, caveat, tuning].filter(Boolean).join(" ");
  }
  if (isOfOtherVersion) {
    return `${size} It cannot be tuned, since its recipe gives other maps in this version of fastgen.`;
  }
  return made === null ? `${size} There is no recipe to tune.` : size;
}
