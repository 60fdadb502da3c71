// Ties a report's plots and table together. The selection outlives the dashboard's refreshes.

const find = (selector) => document.querySelector(selector);
let selected = null;

async function savePlot(figure, kind) {
  const image = figure.querySelector("img");
  const link = element("a");
  link.download = `${find("main").dataset.study}-${figure.dataset.name}.${kind}`;
  link.href = image.src;
  if (kind === "png") {
    await image.decode();
    const canvas = element("canvas");
    [canvas.width, canvas.height] = [2 * image.naturalWidth, 2 * image.naturalHeight];
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    link.href = canvas.toDataURL();
  }
  link.click();
}

function showTip(columns, row, event) {
  const tip = find("#tip");
  tip.hidden = !row;
  if (!row) return;
  const lines = row.flatMap((cell, i) =>
    textOf(cell) ? element("div", element("span", columns[i]), element("b", textOf(cell))) : [],
  );
  tip.replaceChildren(...lines.slice(0, 42));
  tip.style.gridTemplateRows = `repeat(${Math.min(lines.length, 14)}, auto)`;
  const within = (at, size, room) => `${Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 0)}px`;
  tip.style.left = "0";
  tip.style.left = within(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = within(event.clientY, tip.offsetHeight, innerHeight);
}

function startReport() {
  for (const button of document.querySelectorAll("[data-save]")) {
    button.onclick = () => savePlot(button.closest("figure"), button.dataset.save);
  }
  if (!find("#trial-data")) return;
  const { columns, rows } = JSON.parse(find("#trial-data").textContent);
  const rowOf = new Map(rows.map((row) => [row[0][0], row]));
  const plots = [...document.querySelectorAll(".picture svg")].map((svg) =>
    watchPlot(svg, {
      onPoint: (trial, event) => showTip(columns, rowOf.get(trial), event),
      // A second drag narrows the first, as one does along parallel axes.
      onPick: (trials, isDrag) => select(trials.filter((x) => !isDrag || !selected || selected.has(x))),
    }),
  );

  function select(trials) {
    const known = trials.filter((trial) => rowOf.has(trial));
    selected = known.length ? new Set(known) : null;
    for (const showSelection of plots) showSelection(selected);
    showTable(find("#trials"), columns, rows.filter((row) => !selected || selected.has(row[0][0])));
    find("#selection").hidden = !selected;
    find("#selection a").textContent =
      selected?.size > 1 ? `${selected.size} trials are selected` : `Trial ${known[0]} is selected`;
  }

  for (const button of document.querySelectorAll("[data-trial]")) {
    button.onclick = () => select([Number(button.dataset.trial)]);
  }
  find("#selection button").onclick = () => select([]);
  select([...(selected ?? [])]);
}

startReport();
