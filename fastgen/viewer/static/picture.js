// All that the page knows of one map. Nothing passes from one picture to another, so two maps cannot mix.

import { Camera } from "./camera.js";
import { same } from "./dom.js";
import { generatorOf } from "./edits.js";
import { Latest } from "./latest.js";
import { overviewOf } from "./overview.js";
import { fetchPixels, Tiles } from "./tiles.js";

export const LEAST_ZOOM_FOR_MARKS = 1.5;

const FOCUS_SIDE = 2048;
const MOST_MARKED_SIDE = 3072;

// This is how the state lists a hidden layer.
export const layerKey = name => `layers.${name}`;

// The stages after the picked one are not sent, so a mistake in them cannot hide the map.
function sourceOf({ parts, seed, upto, map }) {
  const toRun = upto === null ? parts : parts.slice(0, upto + 1);
  return parts.length ? { settings: JSON.stringify({ parts: toRun, seed }) } : { map };
}

export class Picture {
  camera = null;
  focus = null; // This area is what is measured, coloured and downloaded.
  isFramed = false; // It is true if the focus leaves out some of what is in view.
  closing = new AbortController(); // Aborting it ends the requests for this picture.
  #source;
  #outline;

  constructor(link, state, onChange) {
    const latest = route => new Latest(query => this.ask(route, query), onChange);
    Object.assign(this, { link, state, survey: latest("survey"), code: latest("code"), marks: latest("marks") });
    this.overview = new Latest(query => fetchPixels(this, query), onChange);
    this.tiles = new Tiles(this, onChange);
    this.#source = sourceOf(state);
    this.#outline = latest("outline");
    this.#outline.want({});
  }

  get outline() {
    return this.#outline.answer?.reply;
  }

  get error() {
    return (
      this.link.error ??
      this.tiles.error ??
      [this.#outline, this.marks, this.survey].map(each => each.current?.error).find(Boolean)
    );
  }

  get isDrawable() {
    return Boolean(this.camera) && this.tiles.isDone && this.marks.isDone;
  }

  get isDone() {
    return this.isDrawable && [this.survey, this.code, this.overview].every(each => each.isDone);
  }

  // The part of a query that says which layers to draw.
  get #layersShown() {
    const isShown = name => !this.state.hidden.includes(layerKey(name));
    return { layers: this.outline.layers.flatMap(([name], index) => (isShown(name) ? [index] : [])) };
  }

  isOf(link, state) {
    return link === this.link && same(sourceOf(state), this.#source);
  }

  ask(route, query, options) {
    return this.link.ask(route, { ...this.#source, ...query }, { signal: this.closing.signal, ...options });
  }

  // A picture follows the page's state while that is of its map. After that it follows only the view, until the
  // generator changes.
  aim(link, state, size) {
    if (this.isOf(link, state)) this.state = state;
    else if (generatorOf(state) === generatorOf(this.state)) this.state = { ...this.state, view: state.view };
    if (this.outline) this.camera = new Camera(this.state.view, this.outline, size);
  }

  // This asks for what is missing. The slower parts wait until the user pauses.
  request(isSettled) {
    const {
      camera,
      outline,
      state: { colour, way },
    } = this;
    if (!camera || this.link.error) return;
    if (isSettled || !this.focus) {
      this.focus = outline.isHuge ? camera.area(FOCUS_SIDE) : outline.bounds;
      this.isFramed = outline.isHuge && !same(this.focus, camera.area());
    }
    const { focus } = this;
    const wantsMarks = outline.marks.length && camera.zoom >= LEAST_ZOOM_FOR_MARKS;
    this.tiles.want(colour ? { colour, focus } : this.#layersShown, camera);
    this.marks.want(wantsMarks ? { area: camera.area(MOST_MARKED_SIDE) } : null);
    if (!isSettled) return;
    this.code.want({ focus });
    this.survey.want({ focus, way, colour });
    const overview = overviewOf(this);
    this.overview.want(overview && { ...overview, ...this.#layersShown });
  }
}
