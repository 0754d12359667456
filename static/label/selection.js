// Stretches of a post's text, by code points as the server counts them.

const length = (text) => [...text].length;

/** The [start, end] of what is selected in this node, without spaces at its ends, or null. */
export function selectedSpan(node) {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(node)) return null;
  const [whole, range] = [new Range(), selection.getRangeAt(0).cloneRange()];
  whole.selectNodeContents(node);
  if (!node.contains(range.startContainer)) range.setStart(node, 0);
  if (!node.contains(range.endContainer)) range.setEnd(node, whole.endOffset);
  whole.setEnd(range.endContainer, range.endOffset);
  const [words, end] = [range.toString().trim(), length(whole.toString().trimEnd())];
  return words ? [end - length(words), end] : null;
}

export const wordsAt = (node, { start, end }) => [...node.textContent].slice(start, end).join("");

/** Underline these spans of a node's text, in place of any before. Its markup stays as it is. */
export function underline(node, spans) {
  if (!spans.length) return CSS.highlights?.delete("reason");
  const letters = [...node.textContent];
  const place = (offset) => {
    let left = letters.slice(0, offset).join("").length;
    const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && left > texts.currentNode.length) left -= texts.currentNode.length;
    return [texts.currentNode, left];
  };
  const ranges = spans.map(({ start, end }) => {
    const range = new Range();
    range.setStart(...place(start));
    range.setEnd(...place(end));
    return range;
  });
  CSS.highlights?.set("reason", new Highlight(...ranges));
}
