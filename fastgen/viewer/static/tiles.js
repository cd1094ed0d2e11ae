// One map's tiles: fetched when in view, and dropped when not.

import { overlap } from "./camera.js";
import { paletteOf } from "./colours.js";
import { Latest } from "./latest.js";

const TILE = 1024; // A tile has so many pixels a side.
const MOST_EXACT_STEP = 4;
const MOST_REQUESTS = 3;

// How many cells lie along one pixel of a tile. Tiles stay as fine as they can, until there would be too many.
function stepFor({ zoom, coarsest, leastSharpZoom }) {
  const step = 2 ** Math.max(Math.floor(-Math.log2(zoom * devicePixelRatio)), 0);
  return zoom < leastSharpZoom ? step : Math.min(step, MOST_EXACT_STEP * coarsest);
}

export const isRough = camera => stepFor(camera) > MOST_EXACT_STEP;

// This gives every `step`th cell of the query's `area`, as an image, with sentences on what it does not show.
export async function fetchPixels(picture, query, options) {
  const read = response => response.arrayBuffer();
  const bytes = new Uint8Array(await picture.ask("tile", query, { read, ...options }));
  const [width, height] = query.area.slice(2).map(cells => Math.ceil(cells / query.step));
  const places = bytes.subarray(0, width * height);
  const caveats = new TextDecoder().decode(bytes.subarray(places.length)).split("\n").filter(Boolean);
  const palette = (!query.colour && picture.outline.layerPalette) || paletteOf(picture.link.catalogue);
  const colours = new Uint32Array(Uint8Array.from(palette.flatMap(each => [...each, 255])).buffer);
  const pixels = new ImageData(width, height);
  const words = new Uint32Array(pixels.data.buffer);
  for (let i = 0; i < places.length; i++) words[i] = colours[places[i]];
  const image = new OffscreenCanvas(pixels.width, pixels.height);
  image.getContext("2d").putImageData(pixels, 0, 0);
  return { image, caveats };
}

export class Tiles {
  #wanted = [];
  #stale = []; // Until their successors arrive, old tiles stay on show, so that nothing flickers.
  #colouring = null;

  constructor(picture, onChange) {
    Object.assign(this, { picture, onChange });
  }

  get isDone() {
    return this.#wanted.every(tile => tile.latest.answerTo(this.#colouring));
  }

  get error() {
    return this.#wanted.map(tile => tile.latest.answerTo(this.#colouring)?.error).find(Boolean);
  }

  get caveats() {
    return [...new Set([...this.#stale, ...this.#wanted].flatMap(tile => tile.caveats))];
  }

  want(colouring, camera) {
    const earlier = this.#wanted;
    this.#colouring = colouring;
    this.#wanted = [...inView(camera)].map(place => earlier.find(({ key }) => key === place.key) ?? this.#tile(place));
    const dropped = earlier.filter(tile => !this.#wanted.includes(tile));
    for (const tile of dropped) tile.closing.abort();
    const isCovered = this.#wanted.every(tile => tile.latest.answer);
    const isSeen = ({ area, image }) => image && overlap(area, camera.area()).slice(2).every(Boolean);
    this.#stale = isCovered ? [] : [...this.#stale, ...dropped].filter(isSeen);
    if (this.error) return;
    const running = this.#wanted.filter(tile => tile.latest.isBusy).length;
    const fromCentre = ({ area: [x, y, width, height] }) =>
      Math.hypot(x + width / 2 - camera.x, y + height / 2 - camera.y);
    this.#wanted
      .filter(({ latest }) => !latest.isBusy && !latest.answerTo(colouring))
      .sort((a, b) => fromCentre(a) - fromCentre(b))
      .slice(0, Math.max(MOST_REQUESTS - running, 0))
      .forEach(tile => tile.latest.want(colouring));
  }

  draw(context, camera) {
    for (const { area, step, image } of [...this.#stale, ...this.#wanted]) {
      if (!image) continue;
      context.imageSmoothingEnabled = camera.zoom * step * devicePixelRatio < 1;
      context.drawImage(image, 0, 0, area[2] / step, area[3] / step, ...camera.projectArea(area));
    }
  }

  // A tile keeps its last image, even if a later request fails.
  #tile({ key, area, step }) {
    const tile = { key, area, step, image: null, caveats: [], closing: new AbortController() };
    const signal = AbortSignal.any([tile.closing.signal, this.picture.closing.signal]);
    const load = async colouring =>
      Object.assign(tile, await fetchPixels(this.picture, { area, step, ...colouring }, { signal }));
    return Object.assign(tile, { latest: new Latest(load, this.onChange) });
  }
}

function* inView(camera) {
  const [x, y, width, height] = camera.area();
  const step = stepFor(camera);
  const side = TILE * step;
  for (let top = Math.floor(y / side) * side; top < y + height; top += side) {
    for (let left = Math.floor(x / side) * side; left < x + width; left += side) {
      yield { key: `${left} ${top} ${step}`, area: overlap([left, top, side, side], camera.bounds), step };
    }
  }
}
