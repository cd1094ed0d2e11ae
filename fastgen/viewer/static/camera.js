// Which cells are in view, and the mouse, fingers and keys that move it.

const MOST_CELLS_ACROSS = 16384;
const MOST_ZOOM = 64;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function overlap([x, y, width, height], [otherX, otherY, otherWidth, otherHeight]) {
  const left = Math.max(x, otherX), top = Math.max(y, otherY);
  const right = Math.min(x + width, otherX + otherWidth), bottom = Math.min(y + height, otherY + otherHeight);
  return [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
}

export class Camera {
  x = 0; // the cell at the centre
  y = 0;
  zoom = 1; // CSS pixels for each cell
  fitted = true;
  bounds = [0, 0, 1, 1];

  constructor(canvas, { onMove, onClick }) {
    Object.assign(this, { canvas, onMove, onClick });
    this.#followPointers();
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      this.zoomBy(2 ** (-event.deltaY * (event.deltaMode ? 0.1 : 0.003)), event.offsetX, event.offsetY);
    }, { passive: false });
    addEventListener("keydown", event => this.#press(event));
  }

  get width() { return this.canvas.clientWidth; }
  get height() { return this.canvas.clientHeight; }

  // The part of the map in view, at most `most` cells a side.
  area(most = Infinity) {
    const [across, down] = [this.width, this.height].map(side => Math.min(Math.ceil(side / this.zoom) + 3, most));
    return overlap([Math.floor(this.x) - (across >> 1), Math.floor(this.y) - (down >> 1), across, down], this.bounds);
  }

  // Where a cell's corner lies on the canvas, in its own pixels.
  project(x, y) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2]
      .map(value => value * devicePixelRatio);
  }

  // Keeps the view on the map, or fits the map into it. One too large for that is shown from its middle.
  settle(bounds) {
    const [left, top, width, height] = this.bounds = bounds;
    if (this.fitted) {
      const zoom = Math.min((this.width - 24) / width, (this.height - 24) / height);
      this.zoom = zoom < this.#allowed(0) ? 3 : zoom >= 2 ? Math.floor(zoom) : zoom;
      [this.x, this.y] = [left + width / 2, top + height / 2];
    }
    this.zoom = this.#allowed(this.zoom);
    [this.x, this.y] = [clamp(this.x, left, left + width), clamp(this.y, top, top + height)];
  }

  fit() {
    this.fitted = true;
    this.onMove();
  }

  panBy(right, down) {
    this.x += right / this.zoom;
    this.y += down / this.zoom;
    this.fitted = false;
    this.onMove();
  }

  // The cell under the given point stays there.
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = this.#allowed(this.zoom * factor), growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.panBy((x - this.width / 2) * growth, (y - this.height / 2) * growth);
  }

  #allowed(zoom) {
    return clamp(zoom, Math.max(this.width, this.height) / MOST_CELLS_ACROSS, MOST_ZOOM);
  }

  #followPointers() {
    const down = new Map();
    let travelled = 0;
    this.canvas.addEventListener("pointerdown", event => {
      if (event.button) return;
      this.canvas.setPointerCapture(event.pointerId);
      down.set(event.pointerId, [event.offsetX, event.offsetY]);
      travelled = down.size > 1 ? Infinity : 0;
    });
    this.canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!down.has(pointerId)) return;
      const [fromX, fromY] = down.get(pointerId);
      travelled = Math.max(travelled, Math.hypot(x - fromX, y - fromY));
      if (travelled < 5) return;
      down.set(pointerId, [x, y]);
      const [otherX, otherY] = [...down].find(([id]) => id !== pointerId)?.[1] ?? [];
      if (down.size === 1) this.panBy(fromX - x, fromY - y);
      else this.zoomBy(Math.hypot(x - otherX, y - otherY) / Math.hypot(fromX - otherX, fromY - otherY) || 1, otherX, otherY);
    });
    this.canvas.addEventListener("pointerup", event => down.delete(event.pointerId) && travelled < 5 && this.onClick());
    this.canvas.addEventListener("pointercancel", event => down.delete(event.pointerId));
  }

  #press(event) {
    if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = {
      ArrowLeft: () => this.panBy(-96, 0),
      ArrowRight: () => this.panBy(96, 0),
      ArrowUp: () => this.panBy(0, -96),
      ArrowDown: () => this.panBy(0, 96),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
      0: () => this.fit(),
      n: () => this.onClick(),
      N: () => this.onClick(),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}
