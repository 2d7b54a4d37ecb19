// Making and finding elements. A trace's text enters the page only as text nodes.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Replaces an element's children, of which there may be more than a call can take.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
function fill(parent, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** @typedef {[string, Node | string | null | undefined]} Fact */

/**
 * The children of a `dl`, without the facts that are not known.
 * @param {Fact[]} facts
 */
function definitions(facts) {
  return facts.flatMap(([name, value]) => (value ? [element("dt", {}, name), element("dd", {}, value)] : []));
}

/**
 * A button that copies the text of `source`, or selects it where the browser allows no copying.
 * @param {HTMLElement} source
 * @param {string} label
 */
function copyButton(source, label) {
  const button = element("button", { className: "copy" }, label);
  button.onblur = () => (button.textContent = label);
  button.onclick = () => {
    getSelection()?.selectAllChildren(source);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  return button;
}

/**
 * Shows lines beside the pointer, the first in bold. Without lines it hides them.
 * @param {MouseEvent} event
 * @param {string[]} lines
 */
function showTooltip(event, lines = []) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !lines.length;
  fill(
    tooltip,
    lines.map((line, i) => element(i ? "div" : "strong", {}, line)),
  );
  tooltip.style.left = "0";
  const { width, height } = tooltip.getBoundingClientRect();
  const below = event.clientY + 18;
  tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - width - 4))}px`;
  tooltip.style.top = `${below + height < innerHeight ? below : event.clientY - height - 10}px`;
}
