// Building elements, and bringing those on the page up to date without losing focus or typed text.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | Child[]} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Props */

const SVG = new Set(["svg", "path", "circle"]);
/** @type {WeakMap<Element, Props>} */
const given = new WeakMap();

/**
 * An element such as `button.primary`. A child that is a string is always text, never markup.
 * @param {string} selector @param {Props} props @param {Children[]} children @returns {HTMLElement}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.append(...nodes(children));
  assign(element, { ...props, class: [...classes, props.class].filter(Boolean).join(" ") || null });
  return /** @type {HTMLElement} */ (element);
}

/**
 * Make `parent` hold what `children` describe. Elements with the same tag and `key` are kept.
 * @param {Element} parent @param {Children[]} children
 */
export function patch(parent, ...children) {
  const old = [...parent.childNodes];
  const wanted = nodes(children).map((node) => {
    const index = old.findIndex((candidate) => identity(candidate) === identity(node));
    return index < 0 ? node : update(old.splice(index, 1)[0], node);
  });
  for (const node of old) node.remove();
  wanted.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Children[]} children */
function nodes(children) {
  return children
    .flat()
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.tagName} ${given.get(node)?.key ?? ""}` : node.nodeName;
}

/** @param {Node} old @param {Node} node */
function update(old, node) {
  if (old instanceof Element && node instanceof Element) {
    patch(old, [...node.childNodes]);
    assign(old, given.get(node) ?? {});
  } else if (old.nodeValue !== node.nodeValue) {
    old.nodeValue = node.nodeValue;
  }
  return old;
}

/** Only what differs from the last time is set, so a field keeps what is being typed into it.
 * @param {Element} element @param {Props} props */
function assign(element, props) {
  const before = given.get(element) ?? {};
  given.set(element, props);
  for (const name of Object.keys({ ...before, ...props })) {
    const value = props[name];
    if (name === "key" || (value === before[name] && name !== "checked")) continue;
    if (name.startsWith("on") || name === "value" || name === "checked")
      Reflect.set(element, name, value ?? null);
    else if (name === "style") /** @type {HTMLElement} */ (element).style.cssText = String(value ?? "");
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, String(value));
    else if (value == null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
}
