// The one place where the state changes, and so where Back and Forward learn of it.

import { fromAddress, toAddress } from "./address.js";
import { generatorOf } from "./edits.js";

const PAUSE = 120; // ms without a change, after which the address follows and slower work begins

export class Store {
  state = null;
  recent = history.state ?? []; // what each generator last made, latest first
  touched = []; // controls, latest first
  #catalogue;
  #gesture = null;
  #pause = null;

  constructor(onChange) {
    this.onChange = onChange;
    addEventListener("popstate", () => this.state && this.#read(location.search));
  }

  get isSettled() {
    return this.#pause === null;
  }

  // Each run of the server has its own catalogue, and may have another file.
  open(catalogue) {
    const isOtherFile = this.state && JSON.stringify(catalogue.file) !== JSON.stringify(this.#catalogue.file);
    const anew = isOtherFile && !generatorOf(this.state) ? { map: "0", view: null } : {};
    this.#catalogue = catalogue;
    if (isOtherFile) this.recent = this.recent.filter(generatorOf);
    this.#read(this.state ? toAddress({ ...this.state, ...anew }) : location.search);
  }

  // A change that Back undoes. Those of one control count as one, until `endGesture`.
  step(changes, control = null) {
    const next = { ...this.state, ...changes };
    if (JSON.stringify(next) === JSON.stringify(this.state)) return;
    if (!control || control !== this.#gesture) {
      this.#save();
      history.pushState(this.recent, "", toAddress(next));
    }
    this.#gesture = control;
    if (control) this.touched = [control, ...this.touched.filter(each => each !== control)];
    this.#become(next);
  }

  endGesture() {
    this.#gesture = null;
  }

  // A change to how the map is seen, which Back does not stop at.
  adjust(changes) {
    this.#become({ ...this.state, ...changes });
  }

  // Gives a generator its settings, unless it has some.
  offer(made) {
    if (!this.recent.some(each => generatorOf(each) === generatorOf(made))) this.recent = [made, ...this.recent];
  }

  #read(search) {
    this.endGesture();
    this.#become(fromAddress(search, this.#catalogue));
    this.#save();
  }

  #become(state) {
    const { parts, seed, upto, map, view } = this.state = state;
    this.recent = [{ parts, seed, upto, map, view }, ...this.recent.filter(each => generatorOf(each) !== generatorOf(state))];
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#pause = null;
      this.#save();
      this.onChange();
    }, PAUSE);
    this.onChange();
  }

  #save() {
    history.replaceState(this.recent, "", toAddress(this.state));
  }
}
