// Adjudicating by keyboard: a key decides the current question and moves to the next dispute.

import { element, valueKeys } from "./label/rows.js";
import { underline } from "./label/selection.js";

const form = document.getElementById("decisions");
const questions = [...form.querySelectorAll(".question")];
let current = null;

const field = (question) => question.querySelector("input");
const shown = () => questions.filter((each) => !each.hidden);
const undecided = () => shown().filter((each) => "disputed" in each.dataset && !field(each).value);

// A question is shown unless an answer that is filled in shuts one of its gates.
function applyGates() {
  const answers = new Map(questions.map((each) => [each.dataset.question, field(each).value]));
  const shuts = ([key, passing]) => answers.get(key) && !passing.includes(answers.get(key));
  for (const each of questions) each.hidden = JSON.parse(each.dataset.gates).some(shuts);
}

function highlight(question) {
  current = question;
  for (const each of questions) each.classList.toggle("current", each === question);
  for (const mark of document.querySelectorAll("mark")) {
    mark.classList.toggle("current", mark.dataset.question === question?.dataset.question);
  }
  underline(document.querySelector(".post-text"), [...(question?.querySelectorAll(".reason") ?? [])].map(({ dataset }) => dataset));
}

function advance(focusOptions) {
  applyGates();
  const left = undecided();
  const next = left.find((each) => questions.indexOf(each) > questions.indexOf(current)) ?? left[0];
  document.getElementById("undecided").textContent = left.length ? `${left.length} to decide` : "";
  // With nothing left the question stays current, so that another digit corrects a slip.
  highlight(next ?? current ?? shown()[0]);
  current?.focus(focusOptions);
}

function choose(button) {
  const question = button.closest(".question");
  field(question).value = button.value;
  form.toggleAttribute("data-unsaved", true);
  for (const each of question.querySelectorAll(".choice")) {
    each.setAttribute("aria-pressed", each === button);
  }
  current = question;
  advance();
}

function actionFor({ key, target }) {
  // Enter on a link or a button that was reached with Tab keeps its usual meaning.
  if (key === "Enter" && target.closest("a, button, summary")) return null;
  if (key === "ArrowDown" || key === "ArrowUp") {
    const next = shown()[shown().indexOf(current) + (key === "ArrowDown" ? 1 : -1)];
    return next && !target.closest(".reading") ? () => next.focus() : null;
  }
  const controls = [...(current?.querySelectorAll(".choice") ?? []), ...document.querySelectorAll(":not(.choice)[data-key]")];
  const control = controls.find((each) => each.dataset.key.toLowerCase() === key.toLowerCase());
  return control ? () => control.click() : null;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not decide or save one post after another.
  if (!event.repeat || ["ArrowUp", "ArrowDown"].includes(event.key)) action();
});
form.addEventListener("click", ({ target }) => {
  if (target.closest(".choice")) choose(target.closest(".choice"));
});
form.addEventListener("focusin", ({ target }) => {
  if (target.closest(".question")) highlight(target.closest(".question"));
});

// The same keys as when labelling.
for (const question of questions) {
  const buttons = [...question.querySelectorAll(".choice")];
  valueKeys(buttons.map((button) => button.value)).forEach((key, place) => {
    buttons[place].dataset.key = key;
    buttons[place].ariaPressed = String(buttons[place].value === field(question).value); // it may be a draft's
    if (key !== buttons[place].value) buttons[place].append(element("kbd", {}, key));
  });
}

// On a phone the questions are below the post, which is read first.
advance({ preventScroll: true });
