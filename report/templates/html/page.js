"use strict";
const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50, min: 60, h: 3600, d: 86400 };
const FEWEST_ROWS_TO_FILTER = 11;
const COPIED_MS = 1500;

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// What a cell opens with, without the small print that follows.
function mainText(cell) {
  return cell.firstChild ? cell.firstChild.textContent.trim() : "";
}

// A number, a text, or NaN for a dash.
function sortKey(cell) {
  if (cell.dataset.value) return Number(cell.dataset.value);
  if (!cell.classList.contains("n")) return mainText(cell);
  const [number, unit] = mainText(cell).replace(/,/g, "").replace(/^[^\d-]+/, "").split(" ");
  return parseFloat(number) * (UNITS[unit] || 1);
}

function sortRows(body, heading) {
  const keyed = [...body.rows].map(row => [sortKey(row.cells[heading.cellIndex]), row]);
  const order = heading.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : typeof keyed[0][0] === "number";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => typeof a === "string" ? collator.compare(a, b) : a - b;
  keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || compare(a, b) * (descending ? -1 : 1) || 0);
  body.replaceChildren(...keyed.map(([, row]) => row));
}

// Figures are not searched, and a user or group whose name is a number is found by it alone.
function matchingRows(rows, query) {
  if (query === "") return rows;
  const named = /^\d+$/.test(query) ? rows.filter(row => mainText(row.cells[0]) === query) : [];
  if (named.length > 0) return named;
  const words = query.toLowerCase().split(/\s+/);
  return rows.filter(row => {
    const text = [...row.querySelectorAll("td:not(.n)")].map(cell => cell.textContent).join(" ").toLowerCase();
    return words.every(word => text.includes(word));
  });
}

function makeSortable(table, afterSorting) {
  for (const heading of table.tHead.rows[0].cells) {
    const onclick = () => { sortRows(table.tBodies[0], heading); afterSorting(); };
    heading.replaceChildren(make("button", { type: "button", textContent: heading.textContent, onclick }));
  }
}

// Gives the function that shows the right rows. Those beyond the limit still print.
function addFilter(frame, rows, key) {
  const fewest = Number(frame.dataset.rows) || Infinity;
  const filter = make("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the table", autocomplete: "off" });
  const count = make("output");
  const more = make("button", { type: "button" });
  // Kept with the history entry, so that Back brings the same rows.
  const view = { query: "", showsAll: false, ...(history.state || {})[key] };
  const refresh = () => {
    const matches = new Map(matchingRows([...rows], view.query).map((row, place) => [row, place]));
    for (const row of rows) {
      row.hidden = !matches.has(row);
      row.classList.toggle("beyond", !view.showsAll && matches.get(row) >= fewest);
    }
    count.value = view.query && `${matches.size || "None"} of ${rows.length} rows match “${view.query}”`;
    more.hidden = matches.size <= fewest;
    more.textContent = view.showsAll ? "Show fewer" : "Show all " + matches.size;
  };
  const change = changes => {
    history.replaceState({ ...history.state, [key]: Object.assign(view, changes) }, "");
    refresh();
  };
  filter.value = view.query;
  filter.oninput = () => change({ query: filter.value.trim() });
  more.onclick = () => change({ showsAll: !view.showsAll });
  frame.before(make("div", { className: "tools" }));
  frame.previousSibling.append(filter, count, more);
  refresh();
  return refresh;
}

function enhanceTable(frame, index) {
  const table = frame.querySelector("table");
  const rows = table.tBodies[0].rows;
  const isLong = rows.length >= FEWEST_ROWS_TO_FILTER || rows.length > Number(frame.dataset.rows);
  const refresh = isLong ? addFilter(frame, rows, "table" + index) : () => {};
  if (rows.length > 1) makeSortable(table, refresh);
  frame.classList.add("ready");
}

// The clipboard API is not there on plain HTTP, where many such pages are served.
function addCopyButton(fix) {
  const box = fix.querySelector("pre");
  const button = make("button", { type: "button", textContent: "Copy" });
  button.onclick = () => {
    getSelection().selectAllChildren(box);
    if (!document.execCommand("copy")) return;
    getSelection().removeAllRanges();
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = "Copy"; }, COPIED_MS);
  };
  fix.append(button);
}

function openTarget() {
  const folded = document.querySelector(":target > details");
  if (folded) folded.open = true;
}

function unfoldForPrint() {
  const closed = [...document.querySelectorAll("details:not([open])")];
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach(details => { details.open = false; }), { once: true });
}

document.querySelectorAll(".table:not(.examples)").forEach(enhanceTable);
document.querySelectorAll(".fix").forEach(addCopyButton);
addEventListener("hashchange", openTarget);
addEventListener("beforeprint", unfoldForPrint);
