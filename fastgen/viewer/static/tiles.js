// One map's tiles: fetched when in view, and dropped when not.

import { overlap } from "./camera.js";
import { paletteOf } from "./colours.js";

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
  #tiles = new Map();
  #look;

  constructor(picture, onChange) {
    Object.assign(this, { picture, onChange });
  }

  get isDone() {
    return this.#wanted.every(tile => tile.look === this.#look);
  }

  get error() {
    return this.#wanted.find(tile => tile.error && tile.look === this.#look)?.error;
  }

  get caveats() {
    return [...new Set([...this.#tiles.values()].flatMap(tile => tile.caveats ?? []))];
  }

  get #wanted() {
    return [...this.#tiles.values()].filter(tile => tile.isWanted);
  }

  // Until its successor arrives, an old tile stays on show, so that nothing flickers.
  want(colouring, camera) {
    this.#look = JSON.stringify(colouring);
    const wanted = new Map([...inView(camera)].map(tile => [`${tile.area} ${tile.step}`, tile]));
    for (const [key, tile] of wanted) if (!this.#tiles.has(key)) this.#tiles.set(key, tile);
    const isCovered = [...wanted.keys()].every(key => this.#tiles.get(key).look);
    for (const [key, tile] of this.#tiles) {
      tile.isWanted = wanted.has(key);
      if (tile.isWanted) continue;
      tile.request?.abort();
      const [, , width, height] = overlap(tile.area, camera.area());
      if (isCovered || !tile.image || !(width && height)) this.#tiles.delete(key);
    }
    if (this.error) return;
    const running = this.#wanted.filter(tile => tile.request).length;
    const fromCentre = ({ area: [x, y, width, height] }) =>
      Math.hypot(x + width / 2 - camera.x, y + height / 2 - camera.y);
    this.#wanted
      .filter(tile => !tile.request && tile.look !== this.#look)
      .sort((a, b) => fromCentre(a) - fromCentre(b))
      .slice(0, Math.max(MOST_REQUESTS - running, 0))
      .forEach(tile => this.#fetch(tile, colouring));
  }

  draw(context, camera) {
    for (const { area, step, image } of [...this.#tiles.values()].sort((a, b) => a.isWanted - b.isWanted)) {
      if (!image) continue;
      context.imageSmoothingEnabled = camera.zoom * step * devicePixelRatio < 1;
      context.drawImage(image, 0, 0, area[2] / step, area[3] / step, ...camera.projectArea(area));
    }
  }

  close() {
    for (const tile of this.#tiles.values()) tile.request?.abort();
  }

  async #fetch(tile, colouring) {
    const look = this.#look;
    const { area, step } = tile;
    const request = new AbortController();
    const { signal } = request;
    tile.request = request;
    try {
      Object.assign(tile, {
        ...(await fetchPixels(this.picture, { area, step, ...colouring }, { signal })),
        error: null,
        look,
      });
    } catch (error) {
      if (!signal.aborted) Object.assign(tile, { error, look });
    }
    tile.request = null;
    this.onChange();
  }
}

function* inView(camera) {
  const [x, y, width, height] = camera.area();
  const step = stepFor(camera);
  const side = TILE * step;
  for (let top = Math.floor(y / side) * side; top < y + height; top += side) {
    for (let left = Math.floor(x / side) * side; left < x + width; left += side) {
      yield { area: overlap([left, top, side, side], camera.bounds), step };
    }
  }
}
