// Pointing at trials in a plot. A mark is [trial, x, y, x, y, ...], laid over the plot's picture.

const REACH = 45;

function cornersOf(mark) {
  const corners = [];
  // A line's missing values lie above the picture.
  for (let i = 1; i < mark.length; i += 2) if (mark[i + 1] >= 0) corners.push([mark[i], mark[i + 1]]);
  return corners;
}

function watchPlot(svg, { onPoint, onPick }) {
  const marks = JSON.parse(svg.nextElementSibling.textContent);
  const kind = marks[0].length > 3 ? "lines" : "dots";
  const shapes = marks.map((mark) => ({ trial: mark[0], corners: cornersOf(mark) }));
  const [veil, picked, pointed, box] = ["veil", kind, `${kind} pointed`, "box"].map((name) => {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", name);
    return path;
  });
  const draw = (path, some) =>
    path.setAttribute("d", some.map(({ corners }) => `M${corners.join("L")}h0`).join(""));
  const frame = (path, a, b) => path.setAttribute("d", a ? `M${a}H${b[0]}V${b[1]}H${a[0]}Z` : "");
  const { width, height } = svg.viewBox.baseVal;

  function placeOf(event) {
    const edges = svg.getBoundingClientRect();
    return [event.clientX - edges.left, event.clientY - edges.top].map((x) => (x * width) / edges.width);
  }

  function nearest([x, y]) {
    let found = [];
    let least = REACH;
    for (const shape of shapes) {
      for (const corner of shape.corners) {
        const distance = Math.hypot(corner[0] - x, corner[1] - y);
        if (distance < least) [found, least] = [[shape], distance];
      }
    }
    return found;
  }

  let start = null;
  svg.onpointerdown = (event) => {
    start = placeOf(event);
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    const near = start ? [] : nearest(placeOf(event));
    frame(box, start, placeOf(event));
    draw(pointed, near);
    onPoint(near[0]?.trial, event);
  };
  svg.onpointerleave = svg.onpointercancel = (event) => {
    start = null;
    frame(box, null);
    draw(pointed, []);
    onPoint(undefined, event);
  };
  svg.onpointerup = (event) => {
    if (!start) return;
    const [from, to] = [start, placeOf(event)];
    const isInside = (corner) => corner.every((x, i) => (x - from[i]) * (x - to[i]) <= 0);
    const isDrag = Math.hypot(from[0] - to[0], from[1] - to[1]) > REACH / 3;
    const found = isDrag ? shapes.filter(({ corners }) => corners.some(isInside)) : nearest(to);
    start = null;
    frame(box, null);
    onPick(found.map(({ trial }) => trial), isDrag);
  };

  return function showSelection(selected) {
    frame(veil, selected && [0, 0], [width, height]);
    draw(picked, shapes.filter(({ trial }) => selected?.has(trial)));
  };
}
