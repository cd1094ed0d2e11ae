// Where the view is and how large: the position, the scale and the zoom buttons.

import { byId, counted, showText, showValue } from "./dom.js";

const LONGEST_SCALE = 110; // This is in pixels.

// Commas may group thousands where a space parts the two numbers. So "50,500" alone may be half a position.
const PLAIN = String.raw`-?(?:0|[1-9]\d{0,17})`;
const GROUPED = String.raw`-?\d{1,3}(?:,\d{3}){1,5}|${PLAIN}`;
const ONE_NUMBER = new RegExp(`^(?:${GROUPED})$`);
const POSITIONS = [`^(${GROUPED})\\s*,?\\s+(${GROUPED})$`, `^(${PLAIN})\\s*,(${PLAIN})$`].map(each => new RegExp(each));

export function bearingsView({ move, jump, fit }) {
  const position = byId("position");
  let centre = "";
  let isTyping = false;

  function stopTyping() {
    isTyping = false;
    position.setCustomValidity("");
    showValue(position, centre);
  }

  byId("zoom-in").onclick = () => move(camera => camera.zoomedBy(2));
  byId("zoom-out").onclick = () => move(camera => camera.zoomedBy(0.5));
  byId("fit").onclick = fit;
  position.oninput = () => {
    isTyping = true;
    position.setCustomValidity("");
  };
  position.onblur = stopTyping;
  position.onkeydown = ({ key }) => {
    if (key === "Escape") stopTyping();
  };
  position.onchange = () => {
    if (!isTyping) return;
    const cell = cellIn(position.value);
    position.setCustomValidity(cell ? "" : "Type both x and y as whole numbers with a space between: 5000, -7000.");
    isTyping = !position.reportValidity();
    if (cell) jump(camera => camera.centredOn(cell[0] + 0.5, cell[1] + 0.5));
  };

  return ({ shown }) => {
    byId("bearings").hidden = !shown || (shown.camera.seesAll && !shown.outline.isHuge && !shown.outline.isWindow);
    if (!shown) return;
    const { x, y, zoom } = shown.camera;
    const [left, top, across, down] = shown.camera.bounds;
    // The view's centre can lie on the map's far edge, which is the corner of no cell.
    centre = `${Math.min(Math.floor(x), left + across - 1)}, ${Math.min(Math.floor(y), top + down - 1)}`;
    if (!isTyping) showValue(position, centre);
    position.style.setProperty("--characters", centre.length);

    const cells = roundLength(LONGEST_SCALE / zoom);
    showText(byId("scale"), `${counted(cells)} ${cells > 1 ? "cells" : "cell"}`);
    byId("scale").style.setProperty("--length", `${cells * zoom}px`);
  };
}

// The x and y that were typed, or undefined.
function cellIn(text) {
  if (ONE_NUMBER.test(text.trim())) return undefined;
  const bare = text.replace(/[()[\]]/g, "").trim();
  const found = POSITIONS.map(pattern => bare.match(pattern)).find(Boolean);
  return found?.slice(1).map(number => Number(number.replaceAll(",", "")));
}

function roundLength(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return [5, 2, 1].map(digit => digit * power).find(length => length <= most) ?? power;
}
