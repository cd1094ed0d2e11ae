// The small map in the corner: all of the map where that is cheap, or else the surroundings where those are.

import { overlap } from "./camera.js";
import { FRAME } from "./colours.js";
import { byId, clamp, freshContext, showText } from "./dom.js";

const MOST_PIXELS = 512; // Its image has at most so many pixels a side.
const SURROUNDINGS = 2.2; // The surroundings are at least so many views across.
const MOST_SURROUNDINGS = 16384; // They are at most so many cells across, before the map is enlarged.
const LEAST_FRAME = 7; // The frame round the view is at least so many pixels a side.

// This gives the query for the overview, or null if that would show no more than the view does.
export function overviewOf({ camera, outline: { bounds, coarsest, layers, showsWhole } }) {
  const side = 2 ** Math.ceil(Math.log2((SURROUNDINGS * Math.max(camera.width, camera.height)) / camera.zoom));
  const corner = centre => Math.floor(((Math.round((4 * centre) / side) - 2) * side) / 4);
  const hasLandmarks = coarsest > 1 || layers.length > 0;
  const isOfUse = showsWhole ? !camera.seesAll : hasLandmarks && side <= MOST_SURROUNDINGS * coarsest;
  const area = showsWhole ? bounds : overlap([corner(camera.x), corner(camera.y), side, side], bounds);
  const step = 2 ** Math.max(Math.ceil(Math.log2(Math.max(area[2], area[3]) / MOST_PIXELS)), 0);
  return isOfUse ? { area, step } : null;
}

export function overviewView({ move, jump }) {
  const figure = byId("overview");
  const canvas = figure.querySelector("canvas");
  const caption = figure.querySelector("figcaption");
  let answer;
  let isHeld = false;

  function viewAt({ offsetX, offsetY }) {
    const [left, top, across, down] = answer.query.area;
    const x = left + across * clamp(offsetX / canvas.clientWidth, 0, 1);
    const y = top + down * clamp(offsetY / canvas.clientHeight, 0, 1);
    return camera => camera.centredOn(x, y);
  }

  canvas.onpointerdown = event => {
    if (event.button) return;
    isHeld = true;
    canvas.setPointerCapture(event.pointerId);
    jump(viewAt(event));
  };
  canvas.onpointermove = event => isHeld && move(viewAt(event));
  canvas.onlostpointercapture = () => {
    isHeld = false;
    move(camera => camera.view); // This changes nothing, but lets the surroundings catch up.
  };

  return ({ shown }) => {
    // The surroundings follow the view. If they did so under a held pointer, the view would chase them for ever.
    if (!isHeld) answer = shown?.overview.answer;
    const { reply, query } = answer ?? {};
    figure.hidden = !(reply && overviewOf(shown));
    if (figure.hidden) return;
    const [left, top, across, down] = query.area;
    const [x, y, width, height] = shown.camera.area();
    const { image, caveats } = reply;
    showText(caption, [shown.outline.showsWhole ? "Whole map" : "Surroundings", ...caveats].join("\n"));
    canvas.style.setProperty("--across", across / Math.max(across, down));
    canvas.style.setProperty("--down", down / Math.max(across, down));
    const context = freshContext(canvas);
    const right = canvas.width / across;
    const below = canvas.height / down;
    context.imageSmoothingEnabled = right * query.step < 1;
    Object.assign(context, { imageSmoothingQuality: "high", strokeStyle: FRAME, lineWidth: 2 * devicePixelRatio });
    context.drawImage(image, 0, 0, across / query.step, down / query.step, 0, 0, canvas.width, canvas.height);
    const [wide, tall] = [width * right, height * below].map(side => Math.max(side, LEAST_FRAME * devicePixelRatio));
    const frameLeft = (x + width / 2 - left) * right - wide / 2;
    const frameTop = (y + height / 2 - top) * below - tall / 2;
    context.strokeRect(frameLeft, frameTop, wide, tall);
  };
}
