// The list of stages.

import { byId, element, options, showChildren, showText } from "./dom.js";
import { withLastPart, withoutStage, withStage, withStagesSwapped } from "./edits.js";
import { messageFor } from "./field.js";
import { partControls } from "./part.js";

const titleOf = ({ kind }, index) => (index ? `${index}. ${kind}` : kind);

function wordEntry([written, meaning]) {
  return element("p", {}, element("code", {}, written), " ", meaning.replaceAll("`", ""));
}

export function stagesView(store) {
  // Each press is its own step, and the stage that it leaves at `index` is the one last touched.
  function edit(changes, index, focusId) {
    store.endGesture();
    store.step(changes, String(index));
    byId(focusId).focus();
  }

  function add(kind, catalogue) {
    const index = store.state.parts.length;
    edit(withStage(store.state, kind, catalogue), index, `pick-${index}`);
    byId("stages").lastChild.scrollIntoView({ block: "nearest" });
  }

  function buttons(index, title, count) {
    const button = (verb, symbol, disabled, onclick) =>
      element(
        "button",
        { ariaLabel: `${verb} ${title}`, title: verb, id: `${symbol}-${index}`, disabled, onclick },
        symbol,
      );
    const mover = (verb, symbol, by) => {
      const to = index + by;
      const fits = place => place >= 1 && place < count;
      const focusId = fits(to + by) ? `${symbol}-${to}` : `pick-${to}`;
      return button(verb, symbol, !fits(to), () => edit(withStagesSwapped(store.state, index, to), to, focusId));
    };
    const remove = () => edit(withoutStage(store.state, index), index, "new-stage");
    return [mover("Move up", "↑", -1), mover("Move down", "↓", 1), button("Remove", "✕", false, remove)];
  }

  function card(part, index, count, declaration) {
    const title = titleOf(part, index);
    const onchange = () => store.step(withLastPart(store.state, index));
    const pick = element("input", {
      type: "radio",
      name: "upto",
      id: `pick-${index}`,
      ariaLabel: `Show the map after ${title}`,
      onchange,
    });
    const header = element("header", {}, element("label", { title: pick.ariaLabel }, pick, title));
    if (!index) return element("div", { className: "stage" }, header);
    header.append(...buttons(index, title, count));
    const about = element("p", {}, declaration?.about.replaceAll("`", "") ?? "");
    const controls = partControls(store, index, declaration);
    return element(
      "div",
      { className: "stage", role: "group", ariaLabel: title },
      header,
      about,
      messageFor(index),
      ...controls,
    );
  }

  return ({ state: { parts, upto }, catalogue }) => {
    const list = byId("stages");
    const kinds = parts.map(part => part.kind);
    const chooser = byId("new-stage");
    const listed = parts.length > 1 ? parts : [];
    byId("pipeline").hidden = !parts.length;
    showChildren(byId("vocabulary"), catalogue.vocabulary, () => catalogue.vocabulary.map(wordEntry));
    byId("picking").hidden = !listed.length;
    showChildren(chooser, Object.keys(catalogue.stages), () => options(Object.keys(catalogue.stages)));
    byId("add").disabled = parts.length > catalogue.mostStages;
    byId("add").onclick = () => add(chooser.value, catalogue);
    showChildren(list, [kinds, kinds.map(kind => catalogue.stages[kind])], () =>
      listed.map((part, index) => card(part, index, parts.length, catalogue.stages[part.kind])),
    );
    listed.forEach((_, index) => {
      byId(`pick-${index}`).checked = index === (upto ?? parts.length - 1);
      list.children[index].classList.toggle("left-out", upto !== null && index > upto);
    });
    showText(byId("partial"), upto === null ? "" : `After ${titleOf(parts[upto], upto)}, without the later stages`);
  };
}
