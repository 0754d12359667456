// The labelling page: keys and buttons around one post at a time.

import { showContext } from "./context.js";
import { PostCount } from "./count.js";
import { PostForm } from "./form.js";
import { byId, explainNoPost, noteRewording, showCount, showFaults } from "./notices.js";
import { PostQueue } from "./queue.js";
import { selectedSpan } from "./selection.js";
import { ask, Removed, SignedOut } from "./server.js";
import { LocalStore } from "./storage.js";

const RENEW_MS = 60000;
const DOUBLE_TAP_MS = 500;
const UNSAVED = "Your change is not saved yet. Save it, or Return to discard it.";

const { store, codebook } = byId("labelling").dataset;
const drafts = new LocalStore(`${store}:draft`);
const queue = new PostQueue(store, codebook, render);
const count = new PostCount(store, Number(byId("labelling").dataset.done), render);
let starred = new Set(); // posts, as the server last said
let form = null;
let earlier = null; // a post that the annotator went back to, shown in place of the current one
let typedAhead = null; // while such a post is on its way, the keys that are meant for it
let lastActive = Date.now();
let lastTap = -Infinity; // on Save or Skip

function render(reply) {
  if (reply) noteRewording(reply);
  if (reply?.count) count.note(reply.count);
  if (reply?.starred) starred = new Set(reply.starred);
  const card = queue.fault instanceof Removed ? undefined : (earlier ?? queue.cards[0]);
  byId("sheet").hidden = !card;
  byId("no-post").hidden = Boolean(card);
  if (JSON.stringify(card) !== JSON.stringify(form?.card)) show(card);
  if (!card) explainNoPost(queue);
  byId("skip")?.querySelector("span").replaceChildren(earlier ? "Return" : "Skip");
  for (const id of ["skip", "star", "open-flag", "open-topic"]) byId(id)?.toggleAttribute("disabled", !card);
  byId("star")?.setAttribute("aria-pressed", isStarred(card?.post));
  showCount(count, queue);
  showFaults(queue);
  if (reply) dispatchEvent(new CustomEvent("labelling:reply", { detail: { ...reply, unsaved: queue.outbox.entries().length } }));
}

function show(card) {
  const isSamePost = card && card.post === form?.card.post;
  form = card ? new PostForm(card, drafts.get(card.post), keepDraft) : null;
  if (!isSamePost) {
    showContext(card?.context);
    document.querySelector(".reading").scrollTop = 0;
    scrollTo(0, 0);
  }
  describeForm();
}

function isStarred(post) {
  const [, unsent] = queue.outbox.entries().findLast(([, { action, body }]) => action === "star" && body.post === post) ?? [];
  return unsent?.body.starred ?? starred.has(post);
}

function describeForm() {
  byId("save").querySelector("span").textContent = form?.hasSuggestions ? "Accept" : "Save";
  if (!byId("reason").hidden) hint("These words become the reason for your next answer.");
  else if (earlier && form?.isChanged) hint(UNSAVED);
  else if (form?.hasSuggestions) hint("Dashed answers are the model’s suggestions.");
  else hint(earlier ? "This is an earlier post. Saving replaces your answers." : "");
}

function hint(words) {
  byId("hint").textContent = words;
}

function keepDraft() {
  drafts.put(form.card.post, form.submission);
  describeForm();
  lastTap = -Infinity;
}

/** Scroll as little as shows the highlighted question. A tap never scrolls the page by itself. */
function revealQuestion() {
  document.querySelector(".question.current")?.scrollIntoView({ block: "nearest" });
}

function leave(action, body) {
  // The outbox has the answers before the draft goes.
  queue.send(action, body);
  drafts.remove(body.post);
  earlier = null;
  render();
}

function save() {
  if (!form) return;
  const missing = form.whatIsMissing();
  if (missing) {
    revealQuestion();
    return hint(missing);
  }
  form.takeReason();
  leave("save", form.submission);
}

function skip() {
  if (earlier) {
    drafts.remove(earlier.post);
    earlier = null;
    render();
  } else if (form) leave("skip", { post: form.card.post });
}

/** Ask for something that needs the outbox to be empty first. Returns null if that fails. */
async function askAfterSaving(action, body) {
  await queue.sync();
  try {
    return queue.fault ? null : await ask(action, body);
  } catch (error) {
    hint(error.message);
    return null;
  }
}

/** Show the card that `find` gives. Meanwhile the post on the screen takes no answer. */
async function goBackTo(find) {
  typedAhead = [];
  byId("sheet").inert = true;
  const card = await find();
  const keys = typedAhead;
  typedAhead = null;
  byId("sheet").inert = false;
  if (!card) return;
  [earlier, form] = [card, null];
  noteRewording({ cards: [card] });
  render();
  keys.forEach(press);
}

function back() {
  if (earlier && form.isChanged) return hint(UNSAVED);
  goBackTo(async () => {
    let reply = await askAfterSaving("earlier", { post: earlier?.post });
    // A skipped post that others have finished has nothing left to show.
    while (reply?.card?.questions.length === 0) reply = await askAfterSaving("earlier", { post: reply.card.post });
    if (reply && !reply.card) hint("There is no earlier post.");
    return reply?.card;
  });
}

function star() {
  const { post } = form.card;
  queue.send("star", { post, starred: !isStarred(post) });
  form.moveTo(form.cursor); // or Enter would press it again, and not save
  render();
}

function reason() {
  form?.takeReason();
  form?.moveTo(form.cursor);
}

async function reopen(post) {
  const reply = await askAfterSaving("reopen", { post });
  if (reply?.card.questions.length) return reply.card;
  if (reply) hint("That post has no question left for you.");
}

function mend() {
  goBackTo(async () => {
    const [name, { action, body }] = queue.refused.entries()[0];
    const card = await reopen(body.post);
    if (!card) return null;
    if (action === "save") drafts.put(body.post, body);
    queue.refused.remove(name);
    return card;
  });
}

function discard() {
  queue.refused.remove(queue.refused.entries()[0][0]);
  render();
}

async function revisit() {
  await askAfterSaving("revisit", {});
  queue.sync();
}

async function chain() {
  if (byId("chain").hidden) return;
  const { post } = form.card;
  byId("chain").blur(); // or Enter would press it again, and not save
  const reply = await ask("chain", { post }).catch((error) => hint(error.message));
  if (reply && post === form?.card.post) showContext(reply.context);
}

/** The second tap of a double tap would land on the next post. */
function isSecondTap(event) {
  if (!event.detail) return false;
  if (event.timeStamp - lastTap < DOUBLE_TAP_MS) return true;
  lastTap = event.timeStamp;
  byId("questions").classList.add("settling");
  setTimeout(() => byId("questions").classList.remove("settling"), DOUBLE_TAP_MS);
  return false;
}

for (const action of [save, skip, back, mend, discard, revisit, chain, star, reason]) {
  byId(action.name)?.addEventListener("click", (event) => {
    if (!typedAhead && !([save, skip, discard].includes(action) && isSecondTap(event))) action();
  });
}

/** `use` is given the dialog's words, and the post for which it was opened. */
function onWords(id, use) {
  const dialogForm = byId(id).querySelector("form");
  let post;
  byId(`open-${id}`)?.addEventListener("click", () => (post = form.card.post));
  dialogForm.addEventListener("submit", ({ submitter }) => {
    const words = dialogForm.words.value;
    byId(id).close();
    dialogForm.reset();
    if (submitter.value === "ok") use(words, post);
  });
}

onWords("topic", async (words, post) => {
  if (post === form?.card.post) form.addTopic(words);
  const { warning } = await ask("check-topic", { words }).catch(() => ({}));
  if (warning && post === form?.card.post) hint(warning);
});
onWords("flag", async (note, post) => {
  if ((await queue.send("flag", { post, note })) && post === form?.card.post) hint("Flagged for the reviewers.");
});
for (const dialog of document.querySelectorAll("dialog")) {
  byId(`open-${dialog.id}`)?.addEventListener("click", () => typedAhead || dialog.showModal());
  dialog.addEventListener("close", () => form?.moveTo(form.cursor));
}

const BUTTON_KEYS = { Enter: "save", ArrowLeft: "back", ArrowRight: "skip", "?": "open-guidelines", "!": "open-flag", "+": "open-topic", "<": "chain", "*": "star", '"': "reason" };

/** Returns whether the key was one of the page's. */
function press(key) {
  if (typedAhead) {
    typedAhead.push(key);
    return false;
  }
  const button = byId(BUTTON_KEYS[key]);
  if (button) button.click();
  else if (form?.press(key)) revealQuestion();
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  const isOnControl = event.key === "Enter" && event.target.closest("a, button");
  if (event.ctrlKey || event.metaKey || event.altKey || isOnControl || document.querySelector("dialog[open]")) return;
  if (event.shiftKey && event.key.startsWith("Arrow")) return; // it extends a selection
  // A key that is held down must not answer or skip post after post.
  if (event.repeat && !["ArrowUp", "ArrowDown"].includes(event.key)) return;
  if (press(event.key)) event.preventDefault();
});

document.addEventListener("selectionchange", () => {
  const isSelected = Boolean(form && selectedSpan(byId("text")));
  if (isSelected !== byId("reason").hidden) return;
  byId("reason").hidden = !isSelected;
  describeForm();
});

// Signing out asks in words of its own, and an ended sign-in can only be mended by leaving.
let isSigningOut = false;
addEventListener("submit", (event) => (isSigningOut = event.target.id === "sign-out" && !event.defaultPrevented));
addEventListener("beforeunload", (event) => {
  if (queue.isStalled && !isSigningOut && !(queue.fault instanceof SignedOut || queue.fault instanceof Removed)) event.preventDefault();
});

// Holds are renewed only while someone is at the page.
for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
  addEventListener(type, () => (lastActive = Date.now()), { passive: true });
}
setInterval(() => Date.now() - lastActive < RENEW_MS && queue.sync(), RENEW_MS);
addEventListener("online", () => queue.sync());

let hiddenAt = performance.now();
document.addEventListener("visibilitychange", () => {
  if (document.hidden) hiddenAt = performance.now();
  else {
    form?.discount(performance.now() - hiddenAt);
    queue.sync();
  }
});

render();
queue.sync();

// A note or a star leads here.
const linked = Number(location.hash.match(/^#post=(\d+)$/)?.[1]);
if (linked) {
  history.replaceState(null, "", location.pathname);
  goBackTo(() => reopen(linked));
}
