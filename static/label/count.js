// How many posts the server has from this person, in all their tabs.

export class PostCount {
  version = -1; // the queue's, when `done` was true

  constructor(store, done, onChange) {
    this.done = done;
    this.tabs = new BroadcastChannel(store);
    this.tabs.onmessage = ({ data }) => this.#adopt(data) && onChange();
  }

  /** A reply without a total is for a post's first answers. Two tabs may both have sent them. */
  note({ version, done = this.done + (version > this.version) }) {
    if (this.#adopt({ done, version })) this.tabs.postMessage({ done, version });
  }

  #adopt(count) {
    return count.version >= this.version && Object.assign(this, count);
  }
}
