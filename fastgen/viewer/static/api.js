// Requests to the server.

export async function ask(route, query, signal) {
  const response = await fetch(`api/${route}?${query}`, { signal }).catch(error => {
    throw signal?.aborted ? error : new Error("The server has stopped. Run fastgen view again.");
  });
  if (!response.ok) throw Object.assign(new Error(), await response.json());
  return response;
}

// The reply to the latest query. One request runs at a time and is never cut short,
// so that a fast drag still shows results on its way.
export class Latest {
  busy = false;

  constructor(route, onChange) {
    Object.assign(this, { route, onChange });
  }

  get isCurrent() {
    return this.answered === this.wanted;
  }

  async want(query) {
    this.wanted = query;
    if (this.busy || this.isCurrent) return;
    this.busy = true;
    try {
      this.reply = await (await ask(this.route, query)).json();
      this.error = null;
    } catch (error) {
      this.error = error;
    }
    this.answered = query;
    this.busy = false;
    this.onChange();
    this.want(this.wanted);
  }
}
