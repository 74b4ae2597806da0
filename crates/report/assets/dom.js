// Builds elements. Strings become text nodes, never markup.

function el(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child != null));
  return element;
}

// A name that wraps after its dots and underscores, and not within a word.
function breakable(name) {
  return name.split(/(?<=[._])(?!\d)/).flatMap((part) => [part, el("wbr")]);
}

function button(label, onclick, title = "") {
  return el("button.tool", { type: "button", onclick, title, ariaLabel: title || label }, label);
}

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

// The result of `act`, unless the browser forbids it, as it does storage and history in a notebook's frame.
function attempt(act) {
  try {
    return act();
  } catch {
    return undefined;
  }
}

// `onChange` gets a test of whether a text has every word typed, in any order, case and accents aside.
function searchBox(placeholder, onChange) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  function oninput({ target }) {
    const words = plain(target.value).match(/\S+/g);
    onChange(words && ((text) => words.every((word) => plain(text).includes(word))));
  }
  return el("input", { type: "search", placeholder, ariaLabel: placeholder, oninput });
}

function bar(...parts) {
  const part = ([share, kind]) => el(`i.${kind}`, { style: `width: max(2px, ${100 * share}%)` });
  return el("span.bar", {}, parts.filter(([share]) => share > 0).map(part));
}

function healthBar({ shares: [missing, suspect, failed] }) {
  return bar([failed, "bad"], [suspect, "warning"], [missing, "missing"]);
}

// Draws the first few items into `container`, and more each time the returned button is pressed.
function paged(container, items, draw, size, atFirst = size) {
  function show(count) {
    const shown = container.children.length;
    container.append(...items.slice(shown, count).map((item, index) => draw(item, shown + index)));
    while (container.children.length > count) container.lastChild.remove();
    more.dataset.left = formatNumber(items.length - count);
    Object.assign(more, { textContent: `Show more (${more.dataset.left} left)`, hidden: count >= items.length });
  }
  // Gives the way back.
  function showMore() {
    const shown = container.children.length;
    show(shown + 10 * size);
    return () => show(shown);
  }
  const more = el("button.more", { type: "button", onclick: showMore, showMore });
  container.replaceChildren();
  show(atFirst);
  return more;
}

const nothingFound = (noun) => el("p.hint.nothing", { role: "status" }, `No ${noun} has all of these words.`);

// The position of the first of the `sorted` numbers that is not below `value`.
function firstAtLeast(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });

function formatNumber(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  return size && (size < 1e-6 || size >= 1e12) ? Number(value.toPrecision(12)).toExponential() : DIGITS.format(value + 0);
}
