// What was typed into a form outlives a sign-in that had ended, or a form that had expired.

const KEY = "stanceloop:form";
const account = document.body.dataset.account;
const UNKEPT = "[name=csrfmiddlewaretoken], [type=password], [type=file], button";

const address = (form) => new URL(form.getAttribute("action") ?? "", location).pathname;
const fields = (form) => [...form.elements].filter((field) => field.name && !field.matches(UNKEPT));
const isTicked = (field) => field.matches("[type=checkbox], [type=radio]");
const typed = (form) => [...new FormData(form)].filter(([name]) => fields(form).some((field) => field.name === name));
const outline = (form) => String([address(form), ...fields(form).map(({ name }) => name)]);

/** Keep a form that is being sent, until the next page shows whether it arrived. */
export function keepDraft(form) {
  if (!account) return;
  sessionStorage.removeItem(KEY);
  if (!fields(form).length || form.querySelector("[type=password]")) return;
  // Rows of a list may have forms that differ only in a hidden field, and the list may change.
  const isAlone = [...document.forms].filter((each) => outline(each) === outline(form)).length === 1;
  if (isAlone) sessionStorage.setItem(KEY, JSON.stringify({ account, outline: outline(form), values: typed(form) }));
}

function fill(form, values) {
  for (const field of fields(form)) {
    const own = values.filter(([name]) => name === field.name).map(([, value]) => value);
    if (field.options) for (const option of field.options) option.selected = own.includes(option.value);
    else if (isTicked(field)) field.checked = own.includes(field.value);
    else field.value = own[fields(form).filter(({ name }) => name === field.name).indexOf(field)] ?? field.value;
  }
  const words = "This was not saved, because your sign-in had ended or changed. What you entered is back, so send it again.";
  form.prepend(Object.assign(document.createElement("p"), { className: "notice warn", role: "alert", textContent: words }));
  form.toggleAttribute("data-unsaved", true);
  form.closest("details")?.toggleAttribute("open", true);
  form.scrollIntoView({ block: "nearest" });
}

const draft = JSON.parse(sessionStorage.getItem(KEY));
if (draft && document.querySelector("[data-interrupts]")) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...draft, wasRefused: true }));
} else if (draft) {
  const form = draft.wasRefused && draft.account === account && [...document.forms].find((each) => outline(each) === draft.outline);
  if (form) fill(form, draft.values);
  else sessionStorage.removeItem(KEY);
}
