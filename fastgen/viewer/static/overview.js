// The small map in the corner: all of the map where that is cheap, or else the surroundings where those are.

import { overlap } from "./camera.js";
import { FRAME } from "./colours.js";
import { byId, freshContext, showText } from "./dom.js";

const MOST_PIXELS = 512; // a side
const SURROUNDINGS = 2.2; // views across, at least
const LEAST_FRAME = 5; // pixels

// The query for it, if it would show more than the view does.
export function overviewOf({ camera, outline: { bounds, coarsest, hasOverview } }) {
  const side = 2 ** Math.ceil(Math.log2(SURROUNDINGS * Math.max(camera.width, camera.height) / camera.zoom));
  const corner = centre => Math.floor((Math.round(4 * centre / side) - 2) * side / 4);
  const isOfUse = hasOverview ? !camera.seesAll : coarsest > 1 && side <= MOST_PIXELS * coarsest;
  const area = hasOverview ? bounds : overlap([corner(camera.x), corner(camera.y), side, side], bounds);
  const step = 2 ** Math.max(Math.ceil(Math.log2(Math.max(area[2], area[3]) / MOST_PIXELS)), 0);
  return isOfUse ? { area, step: hasOverview ? Math.max(step, coarsest) : step } : null;
}

export function overviewView({ move }) {
  const figure = byId("overview"), canvas = figure.querySelector("canvas");
  let area;
  canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, offsetY }) => buttons === 1 && move(camera =>
    camera.centredOn(area[0] + area[2] * offsetX / canvas.clientWidth, area[1] + area[3] * offsetY / canvas.clientHeight));

  return ({ shown }) => {
    const { reply: image, query } = shown?.overview.answer ?? {};
    figure.hidden = !(image && overviewOf(shown));
    if (figure.hidden) return;
    const [left, top, across, down] = area = query.area, [x, y, width, height] = shown.camera.area();
    showText(figure.querySelector("figcaption"), shown.outline.hasOverview ? "Whole map" : "Surroundings");
    for (const [name, side] of Object.entries({ across, down })) canvas.style.setProperty(`--${name}`, side / Math.max(across, down));
    const context = freshContext(canvas), [right, below] = [canvas.width / across, canvas.height / down];
    context.imageSmoothingEnabled = right * query.step < 1;
    Object.assign(context, { imageSmoothingQuality: "high", strokeStyle: FRAME, lineWidth: 2 * devicePixelRatio });
    context.drawImage(image, 0, 0, across / query.step, down / query.step, 0, 0, canvas.width, canvas.height);
    const [wide, tall] = [width * right, height * below].map(side => Math.max(side, LEAST_FRAME * devicePixelRatio));
    context.strokeRect((x + width / 2 - left) * right - wide / 2, (y + height / 2 - top) * below - tall / 2, wide, tall);
  };
}
