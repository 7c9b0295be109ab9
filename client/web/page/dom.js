// Views build plain elements anew at each refresh, and patch() changes only what differs, so that
// focus, selection and scrolling survive. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((e: any) => void)>} Props */

const HANDLERS = /** @type {const} */ (['onclick', 'oninput', 'onchange', 'onkeydown']);

/**
 * @param {string} selector a tag and its classes, as in "p.note"
 * @param {Props} props attributes and handlers; `data-key` tells siblings apart
 * @param {Child[]} children
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(' ');
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (name === 'style') element.style.cssText = String(value);
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/** @param {Child[]} children */
function nodesOf(children) {
  return children.flat(2).flatMap((child) => {
    if (!child) return [];
    return typeof child === 'string' ? document.createTextNode(child) : child;
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Node} node */
function identityOf(node) {
  return `${node.nodeName} ${node instanceof HTMLElement ? node.dataset.key ?? '' : ''}`;
}

/** @param {HTMLElement} old @param {HTMLElement} fresh */
function patchElement(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a part is folded is the reader's choice.
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (name === 'style') old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const name of HANDLERS) Object.assign(old, { [name]: fresh[name] });
  const value = 'value' in fresh ? fresh.value : undefined;
  const wasAtEnd = old.matches('.live') && old.scrollHeight - old.scrollTop < old.clientHeight + 8;
  patch(old, [...fresh.childNodes]);
  if (wasAtEnd) old.scrollTop = old.scrollHeight;
  if (old.matches('input:not(:focus), select')) Object.assign(old, { value });
}

/** Makes `parent` hold what `children` do. @param {HTMLElement} parent @param {Child[]} children */
export function patch(parent, ...children) {
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of parent.childNodes) {
    const alike = spare.get(identityOf(node)) ?? [];
    alike.push(node);
    spare.set(identityOf(node), alike);
  }
  const wanted = nodesOf(children).map((fresh) => {
    const old = spare.get(identityOf(fresh))?.shift();
    if (old instanceof HTMLElement && fresh instanceof HTMLElement) patchElement(old, fresh);
    else if (old && old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
  return h('section.card', { 'data-key': title }, h('h2', {}, title), ...children);
}

/** Terms with their values, but for those that have none. @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h('dl.facts', {}, pairs.filter(([, value]) => value)
    .map(([term, value]) => [h('dt', {}, term), h('dd', {}, value)]));
}

/** @param {string[]} headings @param {{key: string, cells: Child[]}[]} rows */
export function table(headings, rows) {
  return h('table', {},
    h('thead', {}, h('tr', {}, headings.map((text) => h('th', { scope: 'col' }, text)))),
    h('tbody', {}, rows.map(({ key, cells }) => h('tr', { 'data-key': key },
      cells.map((cell, i) => h('td', { 'data-heading': headings[i] }, cell))))));
}
