// Which cells a view shows of a map. A camera never changes: a move gives the next view.

import { clamp, same } from "./dom.js";

const MOST_CELLS_ACROSS = 16384; // A map that can be seen before it is enlarged may show that many times more.
const MOST_ZOOM = 64;
const MARGIN = 12; // So many pixels are left round a fitted map.

export function overlap([x, y, width, height], [otherX, otherY, otherWidth, otherHeight]) {
  const left = Math.max(x, otherX);
  const top = Math.max(y, otherY);
  const right = Math.min(x + width, otherX + otherWidth);
  const bottom = Math.min(y + height, otherY + otherHeight);
  return [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
}

export class Camera {
  #leastZoom;
  #enlargement;
  #usualZoom;

  // `view` counts the generator's own cells, so it stays on the same spot however much the stages enlarge the map.
  constructor(view, { bounds, coarsest, showsWhole, enlargement }, [width, height]) {
    const [left, top, across, down] = bounds;
    const snug = Math.min(Math.max(width - 2 * MARGIN, 1) / across, Math.max(height - 2 * MARGIN, 1) / down);
    Object.assign(this, { bounds, coarsest, width, height });
    this.#enlargement = enlargement;
    this.leastSharpZoom = Math.max(width, height) / (MOST_CELLS_ACROSS * coarsest);
    this.#leastZoom = Math.max(showsWhole ? 0 : this.leastSharpZoom, Math.min(snug / 2, 1));
    this.canFit = snug >= this.#leastZoom;
    const fitted = snug >= 2 ? Math.floor(snug) : snug;
    this.#usualZoom = this.canFit ? fitted : 3 / Math.sqrt(coarsest);

    // The centre is counted in cells of the map, and the zoom in CSS pixels for each cell.
    this.x = clamp(view ? view[0] * enlargement : left + across / 2, left, left + across);
    this.y = clamp(view ? view[1] * enlargement : top + down / 2, top, top + down);
    this.zoom = this.#allowed(view ? view[2] / enlargement : this.#usualZoom);
  }

  get view() {
    return this.centredOn(this.x, this.y);
  }

  get seesAll() {
    return same(this.area(), this.bounds);
  }

  // The part of the map in view, at most `most` cells a side.
  area(most = Infinity) {
    const [[x, width], [y, height]] = [
      [this.x, this.width],
      [this.y, this.height],
    ].map(([centre, pixels]) => {
      const half = pixels / this.zoom / 2;
      const first = Math.floor(centre - half);
      const count = Math.floor(centre + half) + 1 - first;
      return count > most ? [Math.floor(centre) - most / 2, most] : [first, count];
    });
    return overlap([x, y, width, height], this.bounds);
  }

  // Where a cell's corner lies on the canvas, in the screen's pixels.
  project(x, y) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2].map(
      value => value * devicePixelRatio,
    );
  }

  // The same for a rectangle, in whole pixels.
  projectArea([x, y, width, height]) {
    const [left, top, right, bottom] = [...this.project(x, y), ...this.project(x + width, y + height)].map(Math.round);
    return [left, top, right - left, bottom - top];
  }

  isOnMap(x, y) {
    const [left, top, width, height] = this.projectArea(this.area()).map(value => value / devicePixelRatio);
    return x >= left && x < left + width && y >= top && y < top + height;
  }

  centredOn(x, y, zoom = this.zoom) {
    return [x / this.#enlargement, y / this.#enlargement, zoom * this.#enlargement];
  }

  // A map that is too large to fit stays where it is, and goes back to its usual zoom.
  fitted() {
    return this.canFit ? null : this.centredOn(this.x, this.y, this.#usualZoom);
  }

  pannedBy(right, down) {
    return this.centredOn(this.x + right / this.zoom, this.y + down / this.zoom);
  }

  // The cell under the given point stays there.
  zoomedBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = this.#allowed(this.zoom * factor);
    const shift = 1 / this.zoom - 1 / zoom;
    return this.centredOn(this.x + (x - this.width / 2) * shift, this.y + (y - this.height / 2) * shift, zoom);
  }

  #allowed(zoom) {
    return clamp(zoom, this.#leastZoom, MOST_ZOOM);
  }
}
