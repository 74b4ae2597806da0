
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

function searchBox(placeholder, onChange) {
  const oninput = (event) => onChange(event.target.value.trim().toLowerCase());
  return el("input", { type: "search", placeholder, ariaLabel: placeholder, oninput });
}

function bar(...parts) {
  const part = ([share, kind]) => el(`i.${kind}`, { style: `width: max(2px, ${100 * share}%)` });
  return el("span.bar", {}, parts.filter(([share]) => share > 0).map(part));
}

// Draws the first few items into `container`, and more each time the returned button is pressed.
function paged(container, items, draw, size) {
  let shown = 0;
  const showMore = () => {
    const next = items.slice(shown, shown + (shown ? 10 * size : size));
    container.append(...next.map((item, index) => draw(item, shown + index)));
    shown += next.length;
    more.textContent = `Show more (${formatNumber(items.length - shown)} left)`;
    more.hidden = shown === items.length;
  };
  const more = el("button.more", { type: "button", onclick: showMore });
  container.replaceChildren();
  showMore();
  return more;
}

const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 12 });

function formatNumber(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  return size && (size < 1e-6 || size >= 1e12) ? value.toExponential(3) : DIGITS.format(value + 0);
}
