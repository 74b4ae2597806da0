// Tables that sort on a click of the header, and filter when they are long.

const TABLE_ROWS = 12;
// A phone has room for this many columns.
const NARROW_COLUMNS = 3;
const byName = new Intl.Collator("en", { numeric: true }).compare;

function cellText(cell, page) {
  if (cell === null || typeof cell === "number") return formatNumber(cell);
  if (typeof cell === "string") return cell;
  if ("bar" in cell) return `${(100 * cell.bar).toFixed(1)}%`;
  if ("time" in cell) return shownTime(page.axis, toChart(page.axis, cell.time));
  if ("faults_of" in cell) return formatNumber(cell.value);
  if ("health_of" in cell) return "";
  return cell.text ?? page.traces[cell.trace].name;
}

function cellNumber(cell) {
  return typeof cell === "number" ? cell : (cell?.value ?? cell?.bar);
}

function drawCell(cell, page) {
  const text = cellText(cell, page);
  const link = (onclick, title = "") => el("button.link", { type: "button", onclick, title }, breakable(text));
  if (cell?.draw) return cell.draw();
  if (cell?.time !== undefined) return el("time", {}, text);
  if (cell?.health_of !== undefined) return healthBar(page.traces[cell.health_of]);
  if (cell?.faults_of !== undefined) return link(() => page.review(cell.faults_of), "Review them");
  if (cell?.tone) return el(`span.badge.${cell.tone}`, {}, text);
  if (cell?.bar !== undefined) return el("span.share", {}, bar([cell.bar, "filled"]), el("span", {}, text));
  if (cell?.trace === undefined) return text;
  return link(() => page.explore(cell.trace, cell.span));
}

// The element has `matching()`, the rows in their present order, and `refresh()`. It calls `changed()` on a sort or a search.
function drawTable({ header, rows }, page, { admits = () => true, isCurrent = () => false } = {}) {
  const numeric = header.map((_, column) => rows.some((row) => cellNumber(row[column]) != null));
  const align = (column) => ({ className: numeric[column] ? "number" : "" });
  const [body, footer] = [el("tbody"), el("div")];
  let [ordered, matches] = [rows, null];
  const matching = () =>
    ordered.filter((row) => admits(row) && (matches?.(row.map((cell) => cellText(cell, page)).join(" ")) ?? true));

  function drawRow(row) {
    const cells = row.map((cell, at) => el("td", align(at), drawCell(cell, page)));
    cells.forEach((cell, at) => (cell.dataset.label = header[at]));
    return el("tr", { ariaCurrent: isCurrent(row) ? "true" : null }, cells);
  }

  function refresh() {
    const [found, shown] = [matching(), Math.max(TABLE_ROWS, body.children.length)];
    const more = paged(body, found, drawRow, TABLE_ROWS, shown);
    footer.replaceChildren(matches && !found.length ? nothingFound("row") : more);
  }

  function sortBy(column) {
    const falling = heads[column].ariaSort ? heads[column].ariaSort === "ascending" : numeric[column];
    heads.forEach((head) => (head.ariaSort = null));
    heads[column].ariaSort = falling ? "descending" : "ascending";
    const isTimes = rows.some((row) => row[column]?.time !== undefined);
    const rank = (cell) => (isTimes ? (cell?.time ?? Number.MAX_VALUE) : (cellNumber(cell) ?? -Number.MAX_VALUE));
    const compare =
      numeric[column] || isTimes ? (a, b) => rank(a) - rank(b) : (a, b) => byName(cellText(a, page), cellText(b, page));
    ordered = [...ordered].sort((a, b) => (falling ? -1 : 1) * compare(a[column], b[column]));
    card.changed();
  }

  const heads = header.map((name, column) =>
    el("th", align(column), el("button", { type: "button", onclick: () => sortBy(column) }, name)),
  );
  const search = searchBox(`Filter ${formatNumber(rows.length)} rows`, (test) => {
    matches = test;
    card.changed();
  });
  refresh();
  const table = el("div.scroll", {}, el("table", {}, el("thead", {}, el("tr", {}, heads)), body));
  const card = el(
    "div.card.table",
    { matching, refresh, changed: refresh },
    rows.length > TABLE_ROWS ? search : null,
    table,
    footer,
  );
  card.classList.toggle("wide", header.length > NARROW_COLUMNS);
  return card;
}
