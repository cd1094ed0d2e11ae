// The one place where the state changes, and so where Back and Forward learn of it.

import { fromAddress, toAddress } from "./address.js";
import { same } from "./dom.js";
import { generatorOf } from "./edits.js";

const PAUSE = 120; // After so many milliseconds without a change, the address follows and slower work begins.

export class Store {
  state = null;
  recent; // This is what each generator last made, latest first, and whether that `isTrial`.
  touched; // These are the controls that were edited, latest first.
  #catalogue;
  #gesture = null;
  #pause = null;

  constructor(onChange) {
    this.onChange = onChange;
    this.#recall();
    addEventListener("popstate", () => this.state && this.#returnTo(location.search));
  }

  get isSettled() {
    return this.#pause === null;
  }

  // Each run of the server has its own catalogue, and may have another file.
  open(catalogue) {
    const isOtherFile = this.state && !same(catalogue.file, this.#catalogue.file);
    const anew = isOtherFile && !generatorOf(this.state) ? { map: "0", view: null } : {};
    this.#catalogue = catalogue;
    if (isOtherFile) this.recent = this.recent.filter(generatorOf);
    this.#read(this.state ? toAddress({ ...this.state, ...anew }) : location.search);
  }

  // A change that Back undoes. Those of one control count as one, until `endGesture`.
  // A trial is a new generator with values from other ones, which may not suit it. It lasts until its map is
  // shown or edited, even if other generators are chosen meanwhile.
  step({ isTrial = false, ...changes }, control = null) {
    const next = { ...this.state, ...changes };
    if (same(next, this.state)) return;
    if (!control || control !== this.#gesture) {
      this.#save();
      history.pushState(this.#memory, "", toAddress(next));
    }
    this.#gesture = control;
    if (control) this.touched = [control, ...this.touched.filter(each => each !== control)];
    this.#become(next, isTrial);
  }

  endGesture() {
    this.#gesture = null;
  }

  // A trial that is refused gives up the value to blame, or else all that it took. This says whether it had any.
  mendTrial(suspects) {
    if (!this.recent[0].isTrial) return false;
    const [{ kind, fields }] = this.state.parts;
    const { first } = this.#catalogue.recipes[kind];
    const taken = Object.keys(fields).filter(name => fields[name] !== first[name]);
    if (!taken.length) return false;
    const blamed = suspects.map(id => taken.find(name => id === `0.${name}`)).find(Boolean);
    const kept = Object.entries(fields).filter(([name]) => blamed && name !== blamed);
    this.adjust({ parts: [{ kind, fields: { ...first, ...Object.fromEntries(kept) } }] });
    return true;
  }

  endTrial() {
    this.recent[0].isTrial = false;
  }

  // A change to how the map is seen, which Back does not stop at.
  adjust(changes) {
    this.#become({ ...this.state, ...changes });
  }

  // This gives a generator its settings, unless it has some.
  offer(made) {
    if (!this.#lastLike(made)) this.recent = [made, ...this.recent];
  }

  #lastLike(state) {
    return this.recent.find(each => generatorOf(each) === generatorOf(state));
  }

  // This is what each entry of the history keeps beside its address.
  get #memory() {
    return { recent: this.recent, touched: this.touched };
  }

  #recall() {
    Object.assign(this, { recent: [], touched: [] }, history.state);
  }

  // Back and Forward change the map and the view. The choices of how to show and save it stay as they are.
  #returnTo(search) {
    const { colour, way, hidden, language, format } = this.state;
    this.#recall();
    this.#read(search, { colour, way, hidden, language, format });
  }

  #read(search, kept = {}) {
    this.endGesture();
    this.#become({ ...fromAddress(search, this.#catalogue), ...kept });
    this.#save();
  }

  #become(state, isTrial = this.#lastLike(state)?.isTrial) {
    const { parts, seed, upto, map, view } = state;
    this.state = state;
    this.recent = [
      { parts, seed, upto, map, view, isTrial },
      ...this.recent.filter(each => generatorOf(each) !== generatorOf(state)),
    ];
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#pause = null;
      this.#save();
      this.onChange();
    }, PAUSE);
    this.onChange();
  }

  #save() {
    history.replaceState(this.#memory, "", toAddress(this.state));
  }
}
