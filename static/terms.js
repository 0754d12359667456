// Makes each technical term a button that explains it: once in a section, and in every table's head.

import { GLOSSARY } from "./glossary.js";

const PROSE = "p, dd, caption, .help, thead th, .reasoning li, .described small";
// People's own words, and what is clickable already.
const LEFT_ALONE = "a, button, label, summary, code, svg, .chart, .answer, .post-text, .excerpt, .typed, .guidelines, .context, .methods, .posts, .note, .term-note, [role=alert], [role=status], [hx-trigger*=every]";
const QUOTED = /“[^”]*”/g;
const GAP = 8; // pixels

function markTerms(main) {
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let explained = new Set();
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (node instanceof Element) {
      if (node.matches("h2, table")) explained = new Set();
      if (node.matches(".term")) explained.add(node.dataset.meaning);
    } else if (node.parentElement.closest(PROSE) && !node.parentElement.closest(LEFT_ALONE)) {
      const found = firstTerm(node.data, explained);
      if (found) wrap(node, found);
    }
  }
}

function firstTerm(text, explained) {
  const unquoted = text.replace(QUOTED, (quote) => " ".repeat(quote.length));
  return GLOSSARY.filter(([, meaning]) => !explained.has(meaning))
    .map(([pattern, meaning]) => ({ match: pattern.exec(unquoted), meaning }))
    .filter(({ match }) => match)
    .sort((one, other) => one.match.index - other.match.index)[0];
}

function wrap(text, { match, meaning }) {
  const bracket = text.data[match.index - 1] === "(" ? "(" : "";
  const words = text.splitText(match.index - bracket.length);
  words.splitText(bracket.length + match[0].length);
  const button = Object.assign(document.createElement("button"), { type: "button", className: "term" });
  button.dataset.meaning = button.ariaDescription = meaning;
  button.append(match[0]);
  // A line may break before a button, which would strand the bracket.
  const unbroken = Object.assign(document.createElement("span"), { className: "nowrap" });
  unbroken.append(bracket, button);
  words.replaceWith(unbroken);
}

function attachNote(button) {
  const note = Object.assign(document.createElement("p"), { className: "term-note", popover: "auto", textContent: button.dataset.meaning });
  note.addEventListener("toggle", () => place(note, button));
  main.append(note);
  button.popoverTargetElement = note;
}

function place(note, button) {
  const { left, bottom } = button.getBoundingClientRect();
  const furthest = document.documentElement.clientWidth - note.offsetWidth - GAP;
  note.style.left = `${Math.max(GAP, Math.min(left, furthest))}px`;
  note.style.top = `${bottom + scrollY + GAP}px`;
  note.classList.toggle("placed", note.matches(":popover-open"));
  if (note.matches(":popover-open")) note.scrollIntoView({ block: "nearest" });
}

const main = document.querySelector("main");
markTerms(main);
document.addEventListener("htmx:afterSettle", () => markTerms(main));
main.addEventListener("click", ({ target }) => {
  if (target.matches(".term") && !target.popoverTargetElement) attachNote(target);
});
