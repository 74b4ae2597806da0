
// Tables that sort on a click of the header, and filter when they are long.

const TABLE_ROWS = 12;
const byName = new Intl.Collator("en", { numeric: true }).compare;

function cellText(cell, page) {
  if (cell === null || typeof cell === "number") return formatNumber(cell);
  if (typeof cell === "string") return cell;
  if ("bar" in cell) return `${(100 * cell.bar).toFixed(1)}%`;
  return cell.text ?? page.traces[cell.trace].name;
}

function cellNumber(cell) {
  return typeof cell === "number" ? cell : (cell?.value ?? cell?.bar);
}

function drawCell(cell, page) {
  const text = cellText(cell, page);
  if (cell?.tone) return el(`span.badge.${cell.tone}`, {}, text);
  if (cell?.bar !== undefined) return el("span.share", {}, bar([cell.bar, "filled"]), el("span", {}, text));
  if (cell?.trace === undefined) return text;
  return el("button.link", { type: "button", onclick: () => page.explore(cell.trace, cell.span) }, text);
}

function drawTable({ header, rows }, page) {
  const numeric = header.map((_, column) => rows.some((row) => cellNumber(row[column]) != null));
  const align = (column) => ({ className: numeric[column] ? "number" : "" });
  const drawRow = (row) => el("tr", {}, row.map((cell, at) => el("td", align(at), drawCell(cell, page))));
  const [body, footer] = [el("tbody"), el("div")];
  let [ordered, filter] = [rows, ""];

  function refresh() {
    const matches = (row) => row.some((cell) => cellText(cell, page).toLowerCase().includes(filter));
    footer.replaceChildren(paged(body, filter ? ordered.filter(matches) : ordered, drawRow, TABLE_ROWS));
  }

  function sortBy(column) {
    const falling = heads[column].ariaSort ? heads[column].ariaSort === "ascending" : numeric[column];
    heads.forEach((head) => (head.ariaSort = null));
    heads[column].ariaSort = falling ? "descending" : "ascending";
    const compare = numeric[column]
      ? (a, b) => (cellNumber(a) ?? -Number.MAX_VALUE) - (cellNumber(b) ?? -Number.MAX_VALUE)
      : (a, b) => byName(cellText(a, page), cellText(b, page));
    ordered = [...ordered].sort((a, b) => (falling ? -1 : 1) * compare(a[column], b[column]));
    refresh();
  }

  const heads = header.map((name, column) =>
    el("th", align(column), el("button", { type: "button", onclick: () => sortBy(column) }, name)),
  );
  const search = searchBox(`Filter ${formatNumber(rows.length)} rows`, (text) => {
    filter = text;
    refresh();
  });
  refresh();
  const table = el("table", {}, el("thead", {}, el("tr", {}, heads)), body);
  return el("div.card.table", {}, rows.length > TABLE_ROWS ? search : null, el("div.scroll", {}, table), footer);
}
