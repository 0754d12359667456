// What the page says about saving, about having no post, and about changes to the codebook.

import { Removed, SignedOut } from "./server.js";

export const byId = (id) => document.getElementById(id);

const wordings = new Map(); // by question, as last seen
const changed = new Set();

export function explainNoPost({ fault, noPost, isSlow, isStalled, unsaved }) {
  const isRemoved = fault instanceof Removed;
  const why = isRemoved ? "removed" : (noPost?.why ?? (isStalled ? "saving" : isSlow && "loading"));
  for (const panel of document.querySelectorAll("[data-why]")) panel.hidden = panel.dataset.why !== why;
  byId("unsaved").textContent = unsaved ? `Your answers on the last ${unsaved === 1 ? "post" : `${unsaved} posts`} were not saved.` : "";
  byId("revisit").hidden = isRemoved || !noPost?.skipped;
  byId("revisit").textContent = `Go through the posts that you skipped (${noPost?.skipped})`;
}

export function showFaults({ fault, outbox, refused, isStalled }) {
  const [isSignedOut, isRemoved] = [fault instanceof SignedOut, fault instanceof Removed];
  const [, first] = refused.entries()[0] ?? [];
  byId("signed-out").hidden = !isSignedOut;
  byId("signed-out").querySelector("strong").textContent = fault?.message;
  byId("offline").hidden = !(fault || isStalled) || isSignedOut || isRemoved;
  byId("offline").querySelector("strong").hidden = !outbox.entries().length;
  byId("offline").querySelector("span").textContent = fault?.message ?? "The server is slow to answer.";
  byId("refused").hidden = !first || isRemoved;
  byId("refused").querySelector("span").textContent = first?.cause;
}

export function showCount({ done }, { isStalled, unsaved }) {
  const waiting = isStalled && unsaved ? `, and ${unsaved} ${unsaved === 1 ? "is" : "are"} not saved yet` : "";
  byId("progress")?.replaceChildren(`You have labelled ${done.toLocaleString("en")} ${done === 1 ? "post" : "posts"}${waiting}`);
}

/** Show the guidelines of a reply, and announce them or any question that is worded anew. */
export function noteRewording({ guidelines, cards, changed: renewed = [] }) {
  if (guidelines !== undefined) {
    const text = byId("guidelines-text");
    const before = text.innerHTML;
    text.innerHTML = guidelines; // the server has escaped it, as for the page itself
    byId("no-guidelines").hidden = Boolean(guidelines);
    if (text.innerHTML !== before) changed.add("the guidelines");
  }
  for (const { key, kind, name, description, values, sentences } of [...renewed, ...cards].flatMap((card) => card.questions)) {
    const words = JSON.stringify([description, values, sentences]);
    if (words !== (wordings.get(key) ?? words)) changed.add(kind === "stance" ? "what the sides mean" : `“${name}”`);
    wordings.set(key, words);
  }
  byId("reworded").hidden = !changed.size;
  byId("reworded").querySelector("span").textContent = new Intl.ListFormat("en").format(changed);
  byId("read").hidden = !changed.has("the guidelines");
}

for (const id of ["read", "dismiss"]) {
  byId(id).addEventListener("click", () => {
    changed.clear();
    byId("reworded").hidden = true;
    if (id === "read") byId("guidelines").showModal();
  });
}
