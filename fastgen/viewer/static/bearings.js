// Where the view is and how large: the position, the scale and the zoom buttons.

import { byId, counted, showText, showValue } from "./dom.js";
import { isRough } from "./tiles.js";

const LONGEST_SCALE = 110; // pixels

export function bearingsView({ move, jump }) {
  const position = byId("position");
  let isTyping = false;
  byId("zoom-in").onclick = () => move(camera => camera.zoomedBy(2));
  byId("zoom-out").onclick = () => move(camera => camera.zoomedBy(0.5));
  byId("fit").onclick = () => move(() => null);
  position.oninput = () => isTyping = true;
  position.onblur = () => isTyping = false;
  position.onchange = () => {
    const [, x, y] = position.value.match(/^[\s([]*(-?\d{1,18})[\s,]+(-?\d{1,18})[\s)\]]*$/) ?? [];
    position.setCustomValidity(x ? "" : "Type x, y in whole numbers, such as 5000, -7000.");
    isTyping = !position.reportValidity();
    if (x) jump(camera => camera.centredOn(+x + 0.5, +y + 0.5));
  };

  return ({ shown }) => {
    byId("bearings").hidden = !shown || (shown.camera.seesAll && !shown.outline.isHuge && !shown.outline.isWindow);
    if (!shown) return;
    const { x, y, zoom } = shown.camera, cells = roundLength(LONGEST_SCALE / zoom);
    if (!isTyping) showValue(position, `${Math.floor(x)}, ${Math.floor(y)}`);
    showText(byId("scale"), `${counted(cells)} ${cells > 1 ? "cells" : "cell"}`);
    byId("scale").style.setProperty("--length", `${cells * zoom}px`);
    byId("rough").hidden = !isRough(shown.camera);
  };
}

function roundLength(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return [5, 2, 1].map(digit => digit * power).find(length => length <= most) ?? power;
}
