"use strict";
const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40, PiB: 2 ** 50, min: 60, h: 3600, d: 86400 };
const FEWEST_ROWS_TO_FILTER = 11;

function make(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// A number, a text, or NaN for a dash.
function sortKey(cell) {
  const text = cell.dataset.value || cell.textContent.trim();
  if (!cell.dataset.value && !cell.classList.contains("n")) return text;
  const [number, unit] = text.replace(/,/g, "").split(" ");
  return parseFloat(number) * (UNITS[unit] || 1);
}

function sortRows(table, heading) {
  const order = heading.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : typeof sortKey(table.tBodies[0].rows[0].cells[heading.cellIndex]) === "number";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => typeof a === "string" ? collator.compare(a, b) : a - b;
  const keyed = [...table.tBodies[0].rows].map(row => [sortKey(row.cells[heading.cellIndex]), row]);
  keyed.sort(([a], [b]) => Number.isNaN(a) - Number.isNaN(b) || compare(a, b) * (descending ? -1 : 1) || 0);
  for (const [, row] of keyed) table.tBodies[0].append(row);
}

function enhanceTable(frame) {
  const table = frame.querySelector("table");
  const rows = table.tBodies[0].rows;
  const fewest = Number(frame.dataset.rows) || Infinity;
  const more = make("button", { type: "button" });
  const filter = make("input", { type: "search", placeholder: "Filter" });
  let limit = fewest;
  const refresh = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const row of rows) {
      const text = [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every(word => text.includes(word)) || ++matches > limit;
    }
    more.hidden = matches <= fewest;
    more.textContent = limit === fewest ? "Show all " + matches : "Show fewer";
  };
  for (const heading of table.tHead.rows[0].cells) {
    const onclick = () => { sortRows(table, heading); refresh(); };
    const button = make("button", { type: "button", textContent: heading.textContent, onclick });
    heading.textContent = "";
    heading.append(button);
  }
  if (rows.length < Math.min(FEWEST_ROWS_TO_FILTER, fewest + 1)) return;
  filter.setAttribute("aria-label", "Filter the table");
  filter.oninput = refresh;
  more.onclick = () => { limit = limit === fewest ? Infinity : fewest; refresh(); };
  const tools = make("div", { className: "tools" });
  tools.append(filter, more);
  frame.before(tools);
  refresh();
}

// The clipboard API is not there on plain HTTP, where many such pages are served.
function addCopyButton(fix) {
  const button = make("button", { type: "button", textContent: "Copy" });
  button.onclick = () => {
    getSelection().selectAllChildren(fix.querySelector("pre"));
    if (document.execCommand("copy")) button.textContent = "Copied";
  };
  fix.append(button);
}

document.querySelectorAll(".table").forEach(enhanceTable);
document.querySelectorAll(".fix").forEach(addCopyButton);
