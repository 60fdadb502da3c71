// The table of trials. A cell is text, or [number, text].

const PAGE = 20;
const order = { column: 0, sign: 1, page: 0 };

const textOf = (cell) => (Array.isArray(cell) ? cell[1] : cell);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function compareRows(a, b) {
  const [x, y] = [a[order.column], b[order.column]];
  if (Array.isArray(x) && Array.isArray(y)) return order.sign * (x[0] - y[0]);
  if (Array.isArray(x) || Array.isArray(y)) return Array.isArray(x) ? -1 : 1;
  return x && y ? order.sign * x.localeCompare(y) : !x - !y;
}

function showTable(section, columns, rows) {
  const change = (changes) => () => {
    Object.assign(order, changes);
    showTable(section, columns, rows);
  };
  if (order.column >= columns.length) order.column = 0;
  const lastPage = Math.max(Math.ceil(rows.length / PAGE) - 1, 0);
  order.page = Math.min(order.page, lastPage);
  const heads = columns.map((name, column) => {
    const head = element("th", element("button", name));
    const isSorted = column === order.column;
    if (isSorted) head.ariaSort = order.sign > 0 ? "ascending" : "descending";
    head.firstChild.onclick = change({ column, sign: isSorted ? -order.sign : 1, page: 0 });
    return head;
  });
  const first = order.page * PAGE;
  const shown = [...rows].sort(compareRows).slice(first, first + PAGE);
  const lines = shown.map((row) => element("tr", ...row.map((cell) => element("td", textOf(cell)))));
  section.querySelector("thead").replaceChildren(element("tr", ...heads));
  section.querySelector("tbody").replaceChildren(...lines);
  section.querySelector(".pager span").textContent =
    `${Math.min(first + 1, rows.length)} to ${first + shown.length} of ${rows.length}`;
  for (const button of section.querySelectorAll("[data-turn]")) {
    const page = order.page + Number(button.dataset.turn);
    button.disabled = page < 0 || page > lastPage;
    button.onclick = change({ page });
  }
}
