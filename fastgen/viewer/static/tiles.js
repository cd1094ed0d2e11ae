// The map's tiles: fetched when in view, and dropped when not.

import { ask } from "./api.js";
import { overlap } from "./camera.js";

const TILE = 1024; // pixels a side
const MOST_REQUESTS = 3;

export class Tiles {
  #tiles = new Map();

  constructor(palette, onChange) {
    this.colours = new Uint32Array(Uint8Array.from(palette.flatMap(colour => [...colour, 255])).buffer);
    this.onChange = onChange;
  }

  get isCurrent() {
    return [...this.#tiles.values()].every(tile => tile.shown === this.query);
  }

  get error() {
    return [...this.#tiles.values()].find(tile => tile.error && tile.shown === this.query)?.error;
  }

  // Until its successor arrives, an old tile stays on show, so that nothing flickers.
  want(query, camera) {
    this.query = query;
    const wanted = new Map([...inView(camera)].map(tile => [`area=${tile.area}&step=${tile.step}`, tile]));
    for (const [key, tile] of wanted) if (!this.#tiles.has(key)) this.#tiles.set(key, tile);
    const isCovered = [...wanted.keys()].every(key => this.#tiles.get(key).shown !== undefined);
    for (const [key, tile] of this.#tiles) {
      tile.isWanted = wanted.has(key);
      if (tile.isWanted) continue;
      tile.request?.abort();
      const [, , width, height] = overlap(tile.area, camera.area());
      if (isCovered || !tile.image || !(width && height)) this.#tiles.delete(key);
    }
    const running = [...this.#tiles.values()].filter(tile => tile.request).length;
    const fromCentre = ([, { area: [x, y, width, height] }]) => Math.hypot(x + width / 2 - camera.x, y + height / 2 - camera.y);
    [...this.#tiles].filter(([, tile]) => tile.isWanted && !tile.request && tile.shown !== query)
      .sort((a, b) => fromCentre(a) - fromCentre(b))
      .slice(0, Math.max(MOST_REQUESTS - running, 0))
      .forEach(([key, tile]) => this.#fetch(key, tile));
  }

  draw(context, camera) {
    for (const { area: [x, y, width, height], step, image } of [...this.#tiles.values()].sort((a, b) => a.isWanted - b.isWanted)) {
      if (!image) continue;
      const [left, top, right, bottom] = [...camera.project(x, y), ...camera.project(x + width, y + height)].map(Math.round);
      context.imageSmoothingEnabled = camera.zoom * step * devicePixelRatio < 1;
      context.drawImage(image, 0, 0, width / step, height / step, left, top, right - left, bottom - top);
    }
  }

  async #fetch(key, tile) {
    const { query } = this, { signal } = tile.request = new AbortController();
    try {
      const places = new Uint8Array(await (await ask("tile", `${query}&${key}`, signal)).arrayBuffer());
      Object.assign(tile, { image: this.#image(places, Math.ceil(tile.area[2] / tile.step)), error: null, shown: query });
    } catch (error) {
      if (!signal.aborted) Object.assign(tile, { image: null, error, shown: query });
    }
    tile.request = null;
    this.onChange();
  }

  #image(places, width) {
    const pixels = new ImageData(width, places.length / width), words = new Uint32Array(pixels.data.buffer);
    for (let i = 0; i < places.length; i++) words[i] = this.colours[places[i]];
    const image = new OffscreenCanvas(pixels.width, pixels.height);
    image.getContext("2d").putImageData(pixels, 0, 0);
    return image;
  }
}

function* inView(camera) {
  const [x, y, width, height] = camera.area(), pixels = camera.zoom * devicePixelRatio;
  const step = pixels > 0.5 ? 1 : pixels > 0.25 ? 2 : 4, side = TILE * step;
  for (let top = Math.floor(y / side) * side; top < y + height; top += side) {
    for (let left = Math.floor(x / side) * side; left < x + width; left += side) {
      yield { area: overlap([left, top, side, side], camera.bounds), step };
    }
  }
}
