// The annotator's posts in hand, and the outbox through which everything reaches the server.
// The page never waits for a save: the next post is already here, and the outbox keeps trying.

import { account, ask, Refused, Removed } from "./server.js";
import { LocalStore } from "./storage.js";

const RETRY_MS = 2000;
const POLL_MS = 3000;
const SLOW_MS = 1500;

const leavesPost = ({ action }) => action === "save" || action === "skip";

export class PostQueue {
  cards = []; // the current post, then the one fetched ahead
  noPost = null; // the server's reason, when it had none
  fault = null;
  isSlow = false; // the request in flight, or the one before it
  #sending = null;
  #timer = null;
  #sent = 0;

  /** `onChange` is given the server's reply, if there is one. */
  constructor(store, codebook, onChange) {
    this.outbox = new LocalStore(`${store}:outbox`);
    this.refused = new LocalStore(`${store}:refused`);
    this.codebook = codebook;
    this.onChange = onChange;
    // All of a person's tabs hold the same posts, and share the outbox.
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue && key.startsWith(this.outbox.prefix)) this.#leave(JSON.parse(newValue));
      if (!this.cards.length && !this.noPost && !newValue) this.sync();
      onChange();
    });
  }

  /** How many posts have answers that the server has yet to get. */
  get unsaved() {
    return new Set(this.outbox.entries().flatMap(([, { action, body }]) => (action === "save" ? body.post : []))).size;
  }

  /** Whether something has waited to be sent for longer than usual. */
  get isStalled() {
    return Boolean(this.fault || this.isSlow) && this.outbox.entries().length > 0;
  }

  /** Resolves to whether the server has accepted it at the first try. */
  async send(action, body) {
    const name = `${Date.now()}-${String(this.#sent++).padStart(6, "0")}`;
    this.outbox.put(name, { action, body, account });
    this.#leave({ action, body });
    await this.sync();
    return !this.outbox.get(name) && !this.refused.get(name);
  }

  /** Empty the outbox, oldest first, and fill the hand. One request is in flight at a time. */
  sync() {
    clearTimeout(this.#timer);
    this.#sending ??= this.#exchange().finally(() => {
      this.#sending = null;
      if (!(this.fault instanceof Removed) && (this.fault || !this.cards.length)) {
        this.#timer = setTimeout(() => this.sync(), this.fault ? RETRY_MS : POLL_MS);
      }
    });
    return this.#sending;
  }

  #leave({ action, body }) {
    if (leavesPost({ action })) this.cards = this.cards.filter(({ post }) => post !== body.post);
    this.noPost = null;
  }

  async #exchange() {
    do {
      const [name, entry] = this.outbox.entries()[0] ?? [];
      let reply;
      const watch = setTimeout(() => {
        this.isSlow = true;
        this.onChange();
      }, SLOW_MS);
      try {
        reply = await this.#request(entry?.action ?? "next", entry?.body);
      } catch (error) {
        if (!(error instanceof Refused && entry)) {
          this.fault = error;
          this.onChange();
          return;
        }
        this.refused.put(name, { ...entry, cause: error.message });
      } finally {
        clearTimeout(watch);
      }
      this.outbox.remove(name);
      this.fault = null;
      this.isSlow &&= this.outbox.entries().length > 0;
      this.onChange(reply);
    } while (this.outbox.entries().length || !(this.cards.length || this.noPost));
  }

  /** Posts that the server must not hand out again: in hand, or answered and not yet saved. */
  #known() {
    const unsaved = [...this.outbox.entries(), ...this.refused.entries()];
    const left = unsaved.filter(([, entry]) => leavesPost(entry));
    return [...this.cards, ...left.map(([, { body }]) => body)].map(({ post }) => post);
  }

  async #request(action, body) {
    const shown = this.cards.map(({ post }) => post);
    const wanted = { count: shown.length ? 0 : 1, ahead: shown.length < 2 ? 1 : 0, known: this.#known() };
    const reply = await ask(action, { ...body, ...wanted, shown, codebook: this.codebook });
    const known = this.#known();
    this.codebook = reply.codebook ?? this.codebook;
    this.cards = this.cards
      .map((card) => reply.changed?.find(({ post }) => post === card.post) ?? card)
      .filter(({ post, questions }) => questions.length && !reply.gone?.includes(post))
      .concat(reply.cards.filter(({ post }) => !known.includes(post)));
    this.noPost = reply.why ? reply : null;
    return reply;
  }
}
