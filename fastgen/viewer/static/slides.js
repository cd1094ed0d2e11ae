// Which picture is on show. The next one loads out of sight, and takes its place all at once.

import { Picture } from "./picture.js";

export class Slides {
  shown = null;
  current = null; // This is the one on show, if it is sound and is what the state asks for.
  error = null; // It stays until there is a current picture or another error, so that it does not flicker.
  refusal = null; // This is the server's objection to the state as it is now, if it has one.
  isBusy = true;
  isFrozen = false; // It is true while the one on show only waits to be replaced.
  #next = null;

  constructor(onChange) {
    this.onChange = onChange;
  }

  get camera() {
    return this.#next?.camera ?? this.shown?.camera;
  }

  update(link, { state, isSettled }, size) {
    const isWanted = picture => picture?.isOf(link, state);
    // In the midst of a drag, a picture that has been overtaken is still worth finishing.
    if (this.#next && !isWanted(this.#next) && (isSettled || this.#next.error || isWanted(this.shown))) {
      this.#next.closing.abort();
      this.#next = null;
    }
    if (!this.#next && !isWanted(this.shown)) this.#next = new Picture(link, state, this.onChange);
    for (const picture of [this.shown, this.#next]) picture?.aim(link, state, size);
    (this.#next ?? this.shown).request(isSettled);
    if (this.#next?.isDrawable && !this.#next.error) {
      this.shown?.closing.abort();
      this.shown = this.#next;
      this.#next = null;
      return this.update(link, { state, isSettled }, size);
    }
    const error = link.error ?? [this.shown, this.#next].find(isWanted)?.error;
    this.current = !error && isWanted(this.shown) ? this.shown : null;
    this.isFrozen = !isWanted(this.shown);
    this.error = error ?? (this.current ? null : this.error);
    this.refusal = error?.suspects ? error : null;
    this.isBusy = !isSettled || !(error || this.current?.isDone);
  }
}
