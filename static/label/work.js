// The annotator's posts in hand, and the outbox through which everything reaches the server.
// The page never waits for a save: the next post is already here, and the outbox keeps trying.

import { ask, Refused } from "./server.js";
import { Shelf } from "./shelf.js";

const RETRY_MS = 2000;
const POLL_MS = 3000;

export class Work {
  cards = []; // the current post, then the one fetched ahead
  noPost = null; // the server's reason, when it had none
  fault = null;
  #sending = null;
  #timer = null;
  #sent = 0;

  constructor(store, onChange) {
    this.outbox = new Shelf(`${store}:outbox`);
    this.refused = new Shelf(`${store}:refused`);
    this.onChange = onChange;
  }

  send(action, body) {
    this.outbox.put(`${Date.now()}-${String(this.#sent++).padStart(6, "0")}`, { action, body });
    if (action !== "flag") this.cards = this.cards.filter(({ post }) => post !== body.post);
    this.noPost = null;
    this.sync();
  }

  /** Empty the outbox, oldest first, and fill the hand. One request is in flight at a time. */
  sync() {
    clearTimeout(this.#timer);
    this.#sending ??= this.#exchange().finally(() => {
      this.#sending = null;
      if (this.fault || !this.cards.length) {
        this.#timer = setTimeout(() => this.sync(), this.fault ? RETRY_MS : POLL_MS);
      }
    });
    return this.#sending;
  }

  async #exchange() {
    do {
      const [name, entry] = this.outbox.entries()[0] ?? [];
      try {
        await this.#request(entry?.action ?? "next", entry?.body);
      } catch (error) {
        if (!(error instanceof Refused && entry)) {
          this.fault = error;
          this.onChange();
          return;
        }
        this.refused.put(name, { ...entry, cause: error.message });
      }
      this.outbox.remove(name);
      this.fault = null;
      this.onChange();
    } while (this.outbox.entries().length || !(this.cards.length || this.noPost));
  }

  /** Posts that the server must not hand out again: in hand, or answered and not yet saved. */
  #known() {
    const unsaved = [...this.outbox.entries(), ...this.refused.entries()];
    const left = unsaved.filter(([, { action }]) => action !== "flag");
    return [...this.cards, ...left.map(([, { body }]) => body)].map(({ post }) => post);
  }

  async #request(action, body) {
    const count = this.cards.length ? 0 : 1;
    const ahead = this.cards.length < 2 ? 1 : 0;
    const reply = await ask(action, { ...body, count, ahead, known: this.#known() });
    const known = this.#known();
    this.cards.push(...reply.cards.filter(({ post }) => !known.includes(post)));
    this.noPost = reply.why ? reply : null;
  }
}
