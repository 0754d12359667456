// One post on the screen: its text, its questions and the answers given so far.

const TAG_KEYS = "qwertyuiopasdfghjklzxcvbnmQWERTYUIOPASDFGHJKLZXCVBNM";
const OPINIONS = ["support", "oppose", "neutral"];

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export class Sheet {
  /** `kept` holds the answers and added topics of an earlier visit. */
  constructor(card, kept, onChange) {
    this.card = card;
    this.onChange = onChange;
    this.questions = card.questions.filter(({ kind }) => kind !== "tag");
    this.tags = card.questions.filter(({ kind }) => kind === "tag");
    this.addedTopics = [];
    for (const name of kept?.added_topics ?? []) this.#insertTopic(name);
    this.answers = {};
    this.suggested = new Set();
    for (const { key, answer, suggestion } of [...this.questions, ...this.tags]) {
      const own = kept?.answers[key] ?? answer;
      if (own ?? suggestion) this.answers[key] = own ?? suggestion;
      if (suggestion && !answer && this.answers[key] === suggestion) this.suggested.add(key);
    }
    this.secondsBefore = kept?.seconds ?? 0;
    this.shownAt = performance.now();
    this.cursor = Math.max(0, this.#firstOpen());
    this.#build();
  }

  /** What is saved, and what is kept until then. */
  get work() {
    const seconds = this.secondsBefore + (performance.now() - this.shownAt) / 1000;
    return { post: this.card.post, answers: this.answers, added_topics: this.addedTopics, seconds };
  }

  /** Time in another tab is not time spent on the post. */
  discount(milliseconds) {
    this.shownAt = Math.min(performance.now(), this.shownAt + milliseconds);
  }

  /** Move to the first question without an answer, and say what it needs. */
  whatIsMissing() {
    const open = this.#firstOpen();
    if (open < 0) return null;
    this.moveTo(open);
    return this.questions[open] ? `Answer “${this.questions[open].name}” first.` : "Choose the tags, or that none applies.";
  }

  /** Act on a key. Returns whether it was one of the sheet's. */
  press(key) {
    const question = this.questions[this.cursor];
    const button = this.buttons.find((each) => each.key === key && (!each.question || each.question === question));
    if (button) button.choose();
    else if (key === "ArrowDown") this.moveTo(this.cursor + 1);
    else if (key === "ArrowUp") this.moveTo(this.cursor - 1);
    else return false;
    return true;
  }

  moveTo(index) {
    this.cursor = Math.max(0, Math.min(index, this.rows.length - 1));
    this.#paint();
    this.rows[this.cursor]?.focus({ preventScroll: !matchMedia("(hover: hover)").matches });
  }

  addTopic(words) {
    const name = words.toLowerCase().split(/\s+/).filter(Boolean).join(" ");
    if (!name) return;
    this.#insertTopic(name);
    this.cursor = this.questions.findIndex(({ key }) => key === `topic:${name}`);
    this.#build();
    this.onChange();
  }

  #insertTopic(name) {
    const key = `topic:${name}`;
    if (this.questions.some((question) => question.key === key)) return;
    const place = this.questions.filter(({ kind }) => kind === "topic").length;
    this.questions.splice(place, 0, { key, kind: "topic", name, values: OPINIONS });
    this.addedTopics.push(name);
  }

  #removeTopic({ key, name }) {
    this.questions = this.questions.filter((question) => question.key !== key);
    this.addedTopics = this.addedTopics.filter((added) => added !== name);
    delete this.answers[key];
    this.#build();
    this.onChange();
  }

  #firstOpen() {
    const open = this.questions.findIndex(({ key }) => !this.answers[key]);
    return open < 0 && this.tags.some(({ key }) => !this.answers[key]) ? this.questions.length : open;
  }

  #answer(question, value) {
    this.answers[question.key] = value;
    this.suggested.delete(question.key);
    this.moveTo(this.questions.indexOf(question) + 1);
    this.onChange();
  }

  /** Turning the last tag off leaves the tags unanswered: "none applies" is never implied. */
  #setTags(chosen, noneApplies) {
    for (const tag of this.tags) {
      this.answers[tag.key] = chosen.includes(tag) ? "yes" : "no";
      if (!chosen.length && !noneApplies) delete this.answers[tag.key];
      this.suggested.delete(tag.key);
    }
    this.moveTo(this.cursor);
    this.onChange();
  }

  #toggle(tag) {
    this.#setTags(this.tags.filter((each) => (this.answers[each.key] === "yes") !== (each === tag)), false);
  }

  #build() {
    this.buttons = [];
    this.marks = [];
    const pieces = this.card.pieces.map(({ text, question }) => {
      if (!question) return text;
      this.marks.push([question, element("mark", {}, text)]);
      return this.marks.at(-1)[1];
    });
    this.rows = this.questions.map((question) => this.#questionRow(question));
    if (this.tags.length) this.rows.push(this.#tagsRow());
    document.getElementById("text").replaceChildren(...pieces);
    document.getElementById("questions").replaceChildren(...this.rows);
    this.moveTo(this.cursor);
  }

  #questionRow(question) {
    const choices = question.values.map((value, index) =>
      this.#button(value, [value], {
        key: String(index + 1),
        question,
        answerKey: question.key,
        isOn: () => this.answers[question.key] === value,
        choose: () => this.#answer(question, value),
      }),
    );
    const row = this.#row("question", question.name, choices);
    if (this.addedTopics.includes(question.name)) {
      const onclick = () => this.#removeTopic(question);
      row.firstChild.append(" ", element("button", { className: "link small", onclick }, "Remove"));
    }
    return row;
  }

  #tagsRow() {
    const choices = this.tags.map((tag) => {
      const name = element("span", { className: "choice-name" }, tag.name);
      return this.#button("yes", [name, element("span", { className: "help" }, tag.description)], {
        key: TAG_KEYS[tag.place],
        answerKey: tag.key,
        isOn: () => this.answers[tag.key] === "yes",
        choose: () => this.#toggle(tag),
      });
    });
    const none = this.#button("no", ["None applies"], {
      key: "0",
      answerKey: this.tags[0].key,
      isOn: () => this.tags.every(({ key }) => this.answers[key] === "no"),
      choose: () => this.#setTags([], true),
    });
    return this.#row("question wide", "Tags", [...choices, none]);
  }

  #row(className, name, choices) {
    return element(
      "div",
      { className, tabIndex: -1, role: "group", ariaLabel: name },
      element("div", { className: "question-name" }, name),
      element("div", { className: "choices" }, ...choices),
    );
  }

  #button(value, words, button) {
    const key = button.key ? element("kbd", {}, button.key) : "";
    button.node = element("button", { className: `choice is-${value}`, onclick: button.choose }, key, ...words);
    this.buttons.push(button);
    return button.node;
  }

  #paint() {
    for (const { node, isOn, answerKey } of this.buttons) {
      const isSuggested = isOn() && this.suggested.has(answerKey);
      node.ariaPressed = String(isOn());
      node.classList.toggle("suggested", isSuggested);
      node.title = isSuggested ? "Suggested by the model" : "";
    }
    this.rows.forEach((row, index) => row.classList.toggle("current", index === this.cursor));
    const current = this.questions[this.cursor]?.key;
    for (const [key, mark] of this.marks) mark.classList.toggle("current", key === current);
  }
}
