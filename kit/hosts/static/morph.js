// Patches the page to match the lines of a view, preserving focus, typed text and what is open.
//
// data-key keeps an element's identity across redraws. A line that starts with a tab is one whole
// keyed element, which is parsed only when it changes.

const PAGE_OWNED_ATTRIBUTES = ["open", "data-density"];

function parseHtml(html) {
  const template = document.createElement("template");
  template.innerHTML = html.replace(/>\n[\n\t]*</g, "><");
  return template.content;
}

const getKey = (node) => node.getAttribute?.("data-key");

function morphNode(oldNode, newNode) {
  if (newNode.hasAttribute?.("data-same") || oldNode.isEqualNode(newNode)) return;
  if (oldNode.nodeType !== Node.ELEMENT_NODE) return void (oldNode.nodeValue = newNode.nodeValue);
  for (const name of oldNode.getAttributeNames())
    if (!PAGE_OWNED_ATTRIBUTES.includes(name) && !newNode.hasAttribute(name)) oldNode.removeAttribute(name);
  for (const name of newNode.getAttributeNames()) {
    const value = newNode.getAttribute(name);
    if (oldNode.getAttribute(name) !== value) oldNode.setAttribute(name, value);
  }
  morphChildren(oldNode, newNode);
}

function morphChildren(parent, newNode) {
  let cursor = parent.firstChild;
  for (let child = newNode.firstChild, next; child; child = next) {
    next = child.nextSibling;
    const key = getKey(child);
    let match = cursor;
    if (key) while (match && getKey(match) !== key) match = match.nextSibling;
    else while (match && getKey(match)) match = match.nextSibling;
    // Nodes before `match` are removed, so an unkeyed match must not skip a key that is still needed.
    if (match?.nodeName !== child.nodeName || (!key && match !== cursor && hasSiblingWithKey(cursor, next))) {
      parent.insertBefore(child, cursor);
      continue;
    }
    while (cursor !== match) [cursor] = [cursor.nextSibling, cursor.remove()];
    cursor = match.nextSibling;
    morphNode(match, child);
  }
  while (cursor) [cursor] = [cursor.nextSibling, cursor.remove()];
}

function hasSiblingWithKey(oldNode, sibling) {
  while (sibling && getKey(sibling) !== getKey(oldNode)) sibling = sibling.nextSibling;
  return Boolean(sibling);
}

// Return a function that makes `container` show its argument, a view's lines.
function createPatcher(container) {
  let renderedLines = new Set();
  function abbreviateLine(line, index) {
    const [, tag, key] = (renderedLines.has(line) && line.match(/^\t<(\w+)[^>]*?( data-key="[^"]*")/)) || [];
    return tag ? `<${tag}${key} data-same="${index}"></${tag}>` : line;
  }
  return (lines) => {
    morphChildren(container, parseHtml(lines.map(abbreviateLine).join("\n")));
    for (const placeholder of container.querySelectorAll("[data-same]"))
      placeholder.replaceWith(parseHtml(lines[placeholder.dataset.same].trim()));
    renderedLines = new Set(lines);
  };
}
