// The link to the server, which may stop and start again at any time.

const PULSE = 700; // The page asks this often whether the server is there, in milliseconds.
const PATIENCE = 3000; // A server that takes longer than this to say so is reported as silent.

// One unbroken spell of contact with one run of the server. Once it is lost, nothing more is learnt through it.
class Link {
  catalogue = null;
  error = null;

  constructor(run, onLoss) {
    Object.assign(this, { run, onLoss });
  }

  async ask(route, query, { signal, read = response => response.json() } = {}) {
    let refusal;
    try {
      const response = await fetch(`api/${route}?${new URLSearchParams({ run: this.run, ...query })}`, { signal });
      if (response.ok) return await read(response);
      if (response.status === 400) refusal = await response.json();
      else if (response.status !== 409) refusal = { message: "The server failed. Its terminal says why." };
    } catch (error) {
      if (signal?.aborted) throw error;
    }
    throw refusal ? Object.assign(new Error(), refusal) : this.lose();
  }

  lose() {
    if (this.error) return this.error;
    const command = this.catalogue?.restart ?? "fastgen view";
    this.error = new Error(`The server has stopped. This page will carry on once you run: ${command}`);
    this.onLoss();
    return this.error;
  }
}

// The address may name any kind, and "constructor" must not be found.
function withBareTables(catalogue) {
  for (const table of [catalogue.recipes, catalogue.stages]) Object.setPrototypeOf(table, null);
  return catalogue;
}

// This gives the name of the server's run, or null if it has stopped. A suspended server only keeps the page waiting.
async function pulse(onSilence) {
  const timer = setTimeout(onSilence, PATIENCE, true);
  const run = await fetch("api/pulse")
    .then(response => response.json())
    .catch(() => null);
  clearTimeout(timer);
  onSilence(false);
  return run;
}

export async function keepInTouch({ onLink, onLoss, onSilence }) {
  let link;
  for (; ; await new Promise(resolve => setTimeout(resolve, PULSE))) {
    const run = await pulse(onSilence);
    if (run !== link?.run) link?.lose();
    if (!run || (link && !link.error)) continue;
    link = new Link(run, onLoss);
    link.catalogue = await link.ask("catalogue").then(withBareTables, () => void link.lose());
    if (link.catalogue) onLink(link);
  }
}
