// What every form that changes something does: it is sent once, asks first if its button has
// `data-confirm`, and warns before its unsaved input is left behind.

import { keepDraft } from "./drafts.js";

const RESEND_AFTER = 5000; // a stopped request may be sent again; the server knows a copy
let sent = null;

const changesData = (form) => form?.getAttribute("method") === "post";

function isEdited(field) {
  if (field.matches("[type=checkbox], [type=radio]")) return field.checked !== field.defaultChecked;
  return field.matches("input, textarea") && field.value !== field.defaultValue;
}

// `data-unsaved`: it came back with input that is not stored. `data-scratch`: it stores none.
function isUnsaved(form) {
  if (!changesData(form) || form.matches("[data-scratch], [hx-post], :has([type=password])")) {
    return false;
  }
  return form.matches("[data-unsaved], :has([data-unsaved])") || [...form.elements].some(isEdited);
}

/** Answers wait in this browser until a labelling page sends them: see label/queue.js. */
function beforeSigningOut() {
  const entries = Object.keys(localStorage).filter((key) => /^stanceloop:.*:(outbox|refused):/.test(key));
  const own = entries.map((key) => JSON.parse(localStorage[key])).filter(({ account }) => account === document.body.dataset.account);
  if (!own.length) return null;
  return "Some of your labelling has not reached the server. It is kept only in this browser, and is sent when you next open that project’s labelling page here. Sign out anyway?";
}

// The second half of a double click may land on the next page, on another row's button.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.type === "submit" && changesData(button.form)) {
    event.preventDefault();
  }
});

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !changesData(event.target)) return;
  const question = event.target.id === "sign-out" ? beforeSigningOut() : event.submitter?.dataset.confirm;
  const isCopy = sent?.form === event.target && event.timeStamp - sent.time < RESEND_AFTER;
  if (isCopy || (question && !confirm(question))) return event.preventDefault();
  sent = { form: event.target, time: event.timeStamp };
  keepDraft(event.target);
});

addEventListener("beforeunload", (event) => {
  if ([...document.forms].some((form) => form !== sent?.form && isUnsaved(form))) {
    event.preventDefault();
    sent = null;
  }
});
addEventListener("pageshow", () => (sent = null));
