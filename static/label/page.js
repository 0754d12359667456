// The labelling page: keys, buttons and messages around one sheet at a time.

import { ask, SignedOut } from "./server.js";
import { Sheet } from "./sheet.js";
import { Shelf } from "./shelf.js";
import { Work } from "./work.js";

const RENEW_MS = 60000;

const byId = (id) => document.getElementById(id);
const { store } = byId("labelling").dataset;
const drafts = new Shelf(`${store}:draft`);
const work = new Work(store, render);
let done = Number(byId("labelling").dataset.done);
let sheet = null;
let earlier = null; // a post that the annotator went back to, shown in place of the current one
let lastActive = Date.now();

function render() {
  const card = earlier ?? work.cards[0];
  byId("sheet").hidden = !card;
  byId("no-post").hidden = Boolean(card);
  if (card !== sheet?.card) {
    sheet = card ? new Sheet(card, drafts.get(card.post), keepDraft) : null;
    document.querySelector(".reading").scrollTop = 0;
    scrollTo(0, 0);
    describeSheet();
  }
  if (!card) explainNoPost();
  byId("skip").querySelector("span").textContent = earlier ? "Return" : "Skip";
  for (const id of ["skip", "open-flag", "open-topic"]) byId(id)?.toggleAttribute("disabled", !card);
  done = work.noPost?.done ?? done;
  byId("progress").textContent = `You have labelled ${done.toLocaleString("en")} ${done === 1 ? "post" : "posts"}`;
  showFaults();
}

function describeSheet() {
  const isSuggested = sheet?.suggested.size > 0;
  byId("save").querySelector("span").textContent = isSuggested ? "Accept" : "Save";
  const revising = earlier ? "This is an earlier post. Saving replaces your answers." : "";
  hint(isSuggested ? "Dashed answers are the model’s suggestions." : revising);
}

function hint(words) {
  byId("hint").textContent = words;
}

function keepDraft() {
  drafts.put(sheet.card.post, sheet.work);
  describeSheet();
}

function explainNoPost() {
  const why = work.noPost?.why ?? (work.fault && work.outbox.entries().length ? "saving" : null);
  for (const panel of document.querySelectorAll("[data-why]")) panel.hidden = panel.dataset.why !== why;
  byId("revisit").hidden = !work.noPost?.skipped;
  byId("revisit").textContent = `Go through the posts that you skipped (${work.noPost?.skipped})`;
}

function showFaults() {
  const isSignedOut = work.fault instanceof SignedOut;
  const [, refused] = work.refused.entries()[0] ?? [];
  byId("signed-out").hidden = !isSignedOut;
  byId("offline").hidden = !work.fault || isSignedOut;
  byId("offline").querySelector("strong").hidden = !work.outbox.entries().length;
  byId("offline").querySelector("span").textContent = work.fault?.message;
  byId("refused").hidden = !refused;
  byId("refused").querySelector("span").textContent = refused?.cause;
}

function leave(action, body) {
  // The outbox has the answers before the draft goes.
  work.send(action, body);
  drafts.remove(body.post);
  earlier = null;
  render();
}

function save() {
  if (!sheet) return;
  const missing = sheet.whatIsMissing();
  if (missing) return hint(missing);
  if (!sheet.card.is_labelled) done += 1;
  leave("save", sheet.work);
}

function skip() {
  if (earlier) {
    drafts.remove(earlier.post);
    earlier = null;
    render();
  } else if (sheet) leave("skip", { post: sheet.card.post });
}

/** Ask for something that needs the outbox to be empty first. Returns null if that fails. */
async function askAfterSaving(action, body) {
  await work.sync();
  try {
    return work.fault ? null : await ask(action, body);
  } catch (error) {
    hint(error.message);
    return null;
  }
}

async function back() {
  let reply = await askAfterSaving("earlier", { post: earlier?.post });
  // A skipped post that others have finished has nothing left to show.
  while (reply?.card?.questions.length === 0) reply = await askAfterSaving("earlier", { post: reply.card.post });
  if (reply?.card) earlier = reply.card;
  render();
  if (reply && !reply.card) hint("There is no earlier post.");
}

async function mend() {
  const [name, { action, body }] = work.refused.entries()[0];
  const reply = await askAfterSaving("reopen", { post: body.post });
  if (!reply) return;
  if (!reply.card.questions.length) return hint("That post has no question left for you.");
  if (action === "save") drafts.put(body.post, body);
  work.refused.remove(name);
  earlier = reply.card;
  render();
}

function discard() {
  work.refused.remove(work.refused.entries()[0][0]);
  render();
}

async function revisit() {
  await askAfterSaving("revisit", {});
  work.sync();
}

function onWords(id, use) {
  const form = byId(id).querySelector("form");
  form.addEventListener("submit", ({ submitter }) => {
    const words = form.words.value;
    byId(id).close();
    form.reset();
    if (submitter.value === "ok") use(words);
  });
}

onWords("topic", (words) => sheet.addTopic(words));
onWords("flag", (note) => {
  work.send("flag", { post: sheet.card.post, note });
  hint("Flagged for the reviewers.");
});
for (const dialog of document.querySelectorAll("dialog")) {
  byId(`open-${dialog.id}`)?.addEventListener("click", () => dialog.showModal());
  dialog.addEventListener("close", () => sheet?.moveTo(sheet.cursor));
}
for (const action of [save, skip, back, mend, discard, revisit]) byId(action.name).addEventListener("click", action);

const BUTTON_KEYS = { Enter: "save", ArrowLeft: "back", ArrowRight: "skip", "?": "open-guidelines", "!": "open-flag", "+": "open-topic" };

addEventListener("keydown", (event) => {
  const isOnControl = event.key === "Enter" && event.target.closest("a, button");
  if (event.ctrlKey || event.metaKey || event.altKey || isOnControl || document.querySelector("dialog[open]")) return;
  const button = byId(BUTTON_KEYS[event.key]);
  // A key that is held down must not answer or skip post after post.
  if (event.repeat && !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  if (button) button.click();
  if (button || sheet?.press(event.key)) event.preventDefault();
});

// Holds are renewed only while someone is at the page.
for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
  addEventListener(type, () => (lastActive = Date.now()), { passive: true });
}
setInterval(() => Date.now() - lastActive < RENEW_MS && work.sync(), RENEW_MS);
addEventListener("online", () => work.sync());

let hiddenAt = performance.now();
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else sheet?.discount(performance.now() - hiddenAt);
});

render();
work.sync();
