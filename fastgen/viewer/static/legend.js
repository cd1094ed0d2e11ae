// The overlays' switches, which are also their legend.

import { EXIT, markColour, paletteOf, START } from "./colours.js";
import { byId, element, showChildren, showText, showValue } from "./dom.js";
import { LEAST_ZOOM_FOR_MARKS } from "./picture.js";

const nameOf = kind => kind.replace(/^places\./, "");

export function legendView(store) {
  byId("colour").onchange = ({ target }) => store.adjust({ colour: target.value });
  byId("way").onchange = ({ target }) => store.adjust({ way: target.checked });
  byId("ends").append(swatch("disc", START), "start", swatch("disc", EXIT), "exit");

  function markSwitch(kind, kinds) {
    const others = () => store.state.hidden.filter(each => each !== kind);
    const onchange = ({ target }) => store.adjust({ hidden: target.checked ? others() : [...others(), kind] });
    const shape = kind === nameOf(kind) ? kind : "disc";
    const box = element("input", { type: "checkbox", id: `mark-${kind}`, onchange });
    return element("label", {}, box, swatch(shape, markColour(kind, kinds)), nameOf(kind));
  }

  return ({ state, catalogue, shown }) => {
    const kinds = shown?.outline.marks ?? [], shades = state.colour && shown?.survey.answer?.reply?.shades;
    showValue(byId("colour"), state.colour);
    byId("way").checked = state.way;
    byId("ends").hidden = !state.way;
    showChildren(byId("shades"), shades || null, () => shades ? shadeKey(shades, paletteOf(catalogue)) : []);
    showChildren(byId("marks"), kinds, () => kinds.map(kind => markSwitch(kind, kinds)));
    for (const kind of kinds) byId(`mark-${kind}`).checked = !state.hidden.includes(kind);
    const isLeftOut = kind => shown.camera.zoom < LEAST_ZOOM_FOR_MARKS || shown.marks.answer?.reply?.[kind] === null;
    const leftOut = kinds.filter(kind => !state.hidden.includes(kind) && isLeftOut(kind));
    showText(byId("crowded"), leftOut.length ? `Zoom in to see ${leftOut.map(nameOf).join(", ")}` : "");
  };
}

function shadeKey({ reached, unreached }, palette) {
  const css = place => `rgb(${palette[place]})`, ramp = swatch("ramp", "");
  ramp.style.background = `linear-gradient(to right, ${reached.map(css)})`;
  return ["near", ramp, "far", ...unreached ? [swatch("square", css(unreached)), "no way"] : []];
}

function swatch(shape, colour) {
  const made = element("i", { className: `swatch ${shape}` });
  made.style.color = colour;
  return made;
}
