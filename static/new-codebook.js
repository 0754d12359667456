// The form for a whole codebook: more choices, and menus that follow the questions as they are typed.

const form = document.getElementById("codebook");
const template = document.getElementById("new-choice");
const total = document.getElementById("id_choices-TOTAL_FORMS");

const typed = (name) => form.elements[name].value.trim().replace(/\s+/g, " ");
const names = (text) => text.split("\n").map((line) => line.trim().replace(/\s+/g, " ")).filter(Boolean);
const beforeColons = (text) => names(text.replace(/:.*/g, ""));

function readQuestion(box) {
  const place = box.dataset.question;
  if (place === "stance") {
    const values = ["for", "against", "none"].filter((side) => typed(`side_${side}`));
    return { box, place, key: place, name: values.length ? place : "", values };
  }
  const name = typed(`${place}-name`);
  return { box, place, key: `choice:${name}`, name, values: beforeColons(form.elements[`${place}-values`].value) };
}

function offer(menu, options) {
  const chosen = menu.value;
  menu.replaceChildren(...options.map(([value, words]) => new Option(words, value, false, value === chosen)));
}

function offerTicks(holder, values) {
  const ticks = holder.querySelector(".ticks");
  const inputs = [...ticks.querySelectorAll("input")];
  holder.hidden = !values.length;
  if (inputs.map((input) => input.value).join("\n") === values.join("\n")) return;
  ticks.replaceChildren(...values.map((value) => {
    const checked = inputs.some((input) => input.checked && input.value === value);
    const input = Object.assign(document.createElement("input"), { type: "checkbox", name: holder.dataset.name, value, checked });
    const row = document.createElement("div");
    row.appendChild(document.createElement("label")).append(input, ` ${value}`);
    return row;
  }));
}

function offerGate(question, questions) {
  const menu = question.box.querySelector("[data-gate]");
  // A gate stays while its question's name is being retyped.
  const others = questions.filter((it) => it !== question && (it.name || it.place === menu.value));
  offer(menu, [["", "Of every post"], ...others.map((it) => [it.place, `Depending on “${it.name}”`])]);
  question.box.querySelector(".gate").hidden = !others.length;
  offerTicks(question.box.querySelector(".gate-values"), others.find((it) => it.place === menu.value)?.values ?? []);
}

function follow() {
  const questions = [...form.querySelectorAll("[data-question]")].map(readQuestion);
  questions.forEach((question) => offerGate(question, questions));
  const asked = [
    ...questions.filter((it) => it.name).map((it) => [it.key, it.name]),
    ...names(form.elements.targets.value).map((name) => [`target:${name}`, name]),
    ...beforeColons(form.elements.tags.value).map((name) => [`tag:${name}`, name]),
  ];
  offer(form.elements.namedItem("focus"), [["", "The first that no other depends on"], ...asked]);
  document.getElementById("focus").hidden = asked.length < 2;
}

document.getElementById("add-choice").addEventListener("click", () => {
  const number = document.querySelectorAll(".choice-fields").length;
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", number));
  total.value = number + 1;
  template.previousElementSibling.querySelector("input").focus();
  follow();
});
form.addEventListener("input", follow);
follow();
