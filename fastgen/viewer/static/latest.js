// The reply to the latest of many queries. One runs at a time, so that a fast drag still shows results on its way.

import { same } from "./dom.js";

export class Latest {
  answer = null; // It becomes { query, reply } or { query, error }.
  isBusy = false;
  #wanted = null;

  constructor(ask, onChange) {
    Object.assign(this, { ask, onChange });
  }

  get isDone() {
    return !this.#wanted || Boolean(this.current);
  }

  // The answer to what is wanted now, if it has come.
  get current() {
    return this.answerTo(this.#wanted);
  }

  answerTo(query) {
    return same(this.answer?.query, query) ? this.answer : null;
  }

  // A `query` of null means that nothing is wanted.
  async want(query) {
    this.#wanted = query;
    if (this.isBusy || this.isDone) return;
    this.isBusy = true;
    this.answer = await this.ask(query).then(
      reply => ({ query, reply }),
      error => ({ query, error }),
    );
    this.isBusy = false;
    this.onChange();
  }
}
