// One post on the screen: its text, its questions and the answers given so far.

import { element, questionRow, row, tagKey, valueButton, wording } from "./rows.js";
import { selectedSpan, underline, wordsAt } from "./selection.js";

const OPINIONS = ["support", "oppose", "neutral"];
const DAY_SECONDS = 24 * 3600;
const text = document.getElementById("text");

export class PostForm {
  /** `draft` holds the answers, reasons and added topics of an earlier visit. */
  constructor(card, draft, onChange) {
    this.card = card;
    this.onChange = onChange;
    this.questions = card.questions.filter(({ kind }) => kind !== "tag");
    this.tags = card.questions.filter(({ kind }) => kind === "tag");
    this.addedTopics = [];
    for (const name of draft?.added_topics ?? []) this.#insertTopic(name);
    this.answers = {};
    this.suggested = new Set();
    for (const { key, values, answer, suggestion } of [...this.questions, ...this.tags]) {
      const value = [draft?.answers[key], answer, suggestion].find((each) => values.includes(each));
      if (value) this.answers[key] = value;
      if (value && !answer && value === suggestion) this.suggested.add(key);
    }
    this.reasons = draft?.reasons ?? card.reasons;
    this.secondsBefore = draft?.seconds ?? 0;
    this.shownAt = performance.now();
    this.cursor = Math.max(0, this.#firstOpen());
    this.#build();
  }

  /** What is saved, and what is kept until then. An answer behind a shut gate is left out. */
  get submission() {
    const seconds = this.secondsBefore + (performance.now() - this.shownAt) / 1000;
    return {
      post: this.card.post,
      answers: Object.fromEntries(this.#answered().map(({ key }) => [key, this.answers[key]])),
      added_topics: this.addedTopics,
      reasons: this.reasons.filter((reason) => this.#answered().some(({ key }) => key === reason.question)),
      seconds: seconds <= DAY_SECONDS ? seconds : null,
      based_on: this.card.last_annotation,
    };
  }

  get hasSuggestions() {
    return this.#answered().some(({ key }) => this.suggested.has(key));
  }

  /** Whether the annotator has changed anything from what the server has. */
  get isChanged() {
    const asked = [...this.questions, ...this.tags].filter((question) => this.#isAsked(question));
    if (JSON.stringify(this.reasons) !== JSON.stringify(this.card.reasons)) return true;
    return asked.some(({ key, answer }) => this.answers[key] != answer && !this.suggested.has(key));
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
    return this.questions[open] ? `Answer “${wording(this.questions[open])}” first.` : "Choose the tags, or that none applies.";
  }

  /** Act on a key. Returns whether it was one of the form's. */
  press(key) {
    const question = this.questions[this.cursor];
    const button = this.buttons.find((each) => each.key === key && (!each.question || each.question === question));
    if (button) button.choose();
    else if (key === "ArrowDown") this.#step(this.cursor, 1);
    else if (key === "ArrowUp") this.#step(this.cursor, -1);
    else return false;
    return true;
  }

  moveTo(index) {
    this.cursor = Math.min(index, this.rows.length - 1);
    this.#paint();
    this.rows[this.cursor]?.focus({ preventScroll: true });
  }

  /** Make the selected words, if any, a reason for an answer: by default, the highlighted one. */
  takeReason(question = this.questions[this.cursor] ?? this.lastTag ?? this.tags.find(({ key }) => this.answers[key] === "yes") ?? this.tags[0]) {
    const [start, end] = selectedSpan(text) ?? [];
    if (!end) return false;
    getSelection().removeAllRanges();
    const isApart = (other) => other.question !== question.key || other.end <= start || other.start >= end;
    this.#setReasons([...this.reasons.filter(isApart), { question: question.key, start, end }]);
    return true;
  }

  #setReasons(reasons) {
    this.reasons = reasons;
    this.#showReasons();
    this.onChange();
  }

  #showReasons() {
    for (const node of document.querySelectorAll("#questions .reason")) node.remove();
    for (const reason of this.reasons) {
      const isIts = ({ key }) => key === reason.question;
      const tag = this.tags.find(isIts);
      const onclick = () => {
        this.#setReasons(this.reasons.filter((each) => each !== reason));
        this.moveTo(this.cursor);
      };
      const parts = [tag ? `${tag.name}: ` : "", element("q", { dir: "auto" }, wordsAt(text, reason)), " ", element("button", { className: "link small", onclick }, "Remove")];
      (tag ? this.rows.at(-1) : this.rows[this.questions.findIndex(isIts)])?.append(element("p", { className: "reason" }, ...parts));
    }
    underline(text, this.reasons);
  }

  addTopic(words) {
    const name = words.toLowerCase().split(/\s+/).filter(Boolean).join(" ");
    this.#insertTopic(name);
    this.cursor = this.questions.findIndex(({ key }) => key === `topic:${name}`);
    this.#build();
    this.onChange();
  }

  #insertTopic(name) {
    const key = `topic:${name}`;
    if (this.questions.some((question) => question.key === key)) return;
    const place = this.questions.filter(({ kind }) => kind === "topic").length;
    this.questions.splice(place, 0, { key, kind: "topic", name, values: OPINIONS, only_if: {}, isAdded: true });
    this.addedTopics.push(name);
  }

  #removeTopic({ key, name }) {
    this.questions = this.questions.filter((question) => question.key !== key);
    this.addedTopics = this.addedTopics.filter((added) => added !== name);
    delete this.answers[key];
    this.reasons = this.reasons.filter(({ question }) => question !== key);
    this.cursor = Math.max(0, this.#firstOpen());
    this.#build();
    this.onChange();
  }

  /** The row of tags has no question, and is always asked. */
  #isAsked(question) {
    return Object.entries(question?.only_if ?? {}).every(([key, values]) => values.includes(this.answers[key]));
  }

  #answered() {
    return [...this.questions, ...this.tags].filter((question) => this.answers[question.key] && this.#isAsked(question));
  }

  #firstOpen() {
    const open = this.questions.findIndex((question) => !this.answers[question.key] && this.#isAsked(question));
    return open < 0 && this.tags.some(({ key }) => !this.answers[key]) ? this.questions.length : open;
  }

  /** Move to the nearest row that is asked, below or above. */
  #step(from, direction) {
    let index = from + direction;
    while (!this.#isAsked(this.questions[index])) index += direction;
    this.moveTo(this.rows[index] ? index : from);
  }

  #answer(question, value) {
    this.takeReason(question);
    this.answers[question.key] = value;
    this.suggested.delete(question.key);
    this.#step(this.questions.indexOf(question), 1);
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

  /** With words selected, a tag that is on stays on and gets them as its reason. */
  #toggle(tag) {
    const isOn = this.answers[tag.key] === "yes";
    if (this.takeReason(tag) && isOn) return;
    if (isOn) this.#setReasons(this.reasons.filter(({ question }) => question !== tag.key));
    this.lastTag = isOn ? null : tag;
    this.#setTags(this.tags.filter((each) => (this.answers[each.key] === "yes") !== (each === tag)), false);
  }

  #build() {
    this.buttons = [];
    this.marks = [];
    const pieces = this.card.pieces.map(({ text: words, question }) => {
      if (!question) return words;
      this.marks.push([question, element("mark", {}, words)]);
      return this.marks.at(-1)[1];
    });
    this.rows = this.questions.map((question) => this.#questionRow(question));
    if (this.tags.length) this.rows.push(this.#tagsRow());
    text.replaceChildren(...pieces);
    document.getElementById("questions").replaceChildren(...this.rows);
    this.#showReasons();
    this.moveTo(this.cursor);
  }

  #questionRow(question) {
    const { node, buttons, keys } = questionRow(question, this.questions);
    question.values.forEach((value, place) =>
      this.#register(buttons[place], {
        key: keys[place],
        question,
        answerKey: question.key,
        isOn: () => this.answers[question.key] === value,
        choose: () => this.#answer(question, value),
      }),
    );
    if (question.isAdded) {
      const onclick = () => this.#removeTopic(question);
      node.firstChild.append(" ", element("button", { className: "link small", onclick }, "Remove"));
    }
    return node;
  }

  #tagsRow() {
    const buttons = this.tags.map((tag) =>
      this.#register(valueButton("yes", tagKey(tag), tag.name, tag.description), {
        key: tagKey(tag),
        answerKey: tag.key,
        isOn: () => this.answers[tag.key] === "yes",
        choose: () => this.#toggle(tag),
      }),
    );
    const none = this.#register(valueButton("no", "0", "None applies"), {
      key: "0",
      answerKey: this.tags[0].key,
      isOn: () => this.tags.every(({ key }) => this.answers[key] === "no"),
      choose: () => this.#setTags([], true),
    });
    return row("wide", "Tags", [...buttons, none]);
  }

  #register(node, button) {
    node.onclick = button.choose;
    this.buttons.push({ ...button, node });
    return node;
  }

  #paint() {
    for (const { node, isOn, answerKey } of this.buttons) {
      const isSuggested = isOn() && this.suggested.has(answerKey);
      node.ariaPressed = String(isOn());
      node.classList.toggle("suggested", isSuggested);
      node.title = isSuggested ? "Suggested by the model" : "";
    }
    this.rows.forEach((node, index) => {
      node.classList.toggle("current", index === this.cursor);
      node.classList.toggle("shut", !this.#isAsked(this.questions[index]));
    });
    const current = this.questions[this.cursor]?.key;
    for (const [key, mark] of this.marks) mark.classList.toggle("current", key === current);
  }
}
