// Which cells a view shows of a map. A camera never changes: a move gives the next view.

const MOST_CELLS_ACROSS = 16384; // or that many of a rough likeness
const MOST_ZOOM = 64;
const MARGIN = 12;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function overlap([x, y, width, height], [otherX, otherY, otherWidth, otherHeight]) {
  const left = Math.max(x, otherX), top = Math.max(y, otherY);
  const right = Math.min(x + width, otherX + otherWidth), bottom = Math.min(y + height, otherY + otherHeight);
  return [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
}

export class Camera {
  #leastZoom;
  #later;

  // `view` counts the cells of the finished map, so that it keeps its place while an earlier stage is on show.
  constructor(view, { bounds, coarsest, laterEnlargement: later }, [width, height]) {
    const [left, top, across, down] = bounds;
    const snug = Math.min(Math.max(width - 2 * MARGIN, 1) / across, Math.max(height - 2 * MARGIN, 1) / down);
    this.#leastZoom = Math.max(Math.max(width, height) / (MOST_CELLS_ACROSS * coarsest), Math.min(snug / 2, 1));
    this.#later = later;
    const fitted = snug < this.#leastZoom ? 3 / Math.sqrt(coarsest) : snug >= 2 ? Math.floor(snug) : snug;
    const [x, y, zoom] = view ? [view[0] / later, view[1] / later, view[2] * later] : [left + across / 2, top + down / 2, fitted];
    Object.assign(this, { bounds, coarsest, width, height });
    this.x = clamp(x, left, left + across); // the cell at the centre
    this.y = clamp(y, top, top + down);
    this.zoom = this.#allowed(zoom); // CSS pixels for each cell
  }

  get view() {
    return this.centredOn(this.x, this.y);
  }

  get seesAll() {
    return String(this.area()) === String(this.bounds);
  }

  // The part of the map in view, at most `most` cells a side.
  area(most = Infinity) {
    const [[x, width], [y, height]] = [[this.x, this.width], [this.y, this.height]].map(([centre, pixels]) => {
      const half = pixels / this.zoom / 2, first = Math.floor(centre - half), count = Math.floor(centre + half) + 1 - first;
      return count > most ? [Math.floor(centre) - most / 2, most] : [first, count];
    });
    return overlap([x, y, width, height], this.bounds);
  }

  // Where a cell's corner lies on the canvas, in the screen's pixels.
  project(x, y) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2]
      .map(value => value * devicePixelRatio);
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
    return [x * this.#later, y * this.#later, zoom / this.#later];
  }

  pannedBy(right, down) {
    return this.centredOn(this.x + right / this.zoom, this.y + down / this.zoom);
  }

  // The cell under the given point stays there.
  zoomedBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = this.#allowed(this.zoom * factor), shift = 1 / this.zoom - 1 / zoom;
    return this.centredOn(this.x + (x - this.width / 2) * shift, this.y + (y - this.height / 2) * shift, zoom);
  }

  #allowed(zoom) {
    return clamp(zoom, this.#leastZoom, MOST_ZOOM);
  }
}
