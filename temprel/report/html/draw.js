// Elements, numbers and charts. Text enters the page only as text nodes, so a user's words cannot become markup.
// Charts are drawn at the width that they are shown at, so their text keeps its size on a phone.
"use strict";

const [INK, MUTED, RULE, GOOD, BAD] = ["#1f2430", "#8a93a3", "#e3e6eb", "#0072b2", "#d55e00"];
const SVG_TAGS = new Set(["svg", "g", "line", "rect", "circle", "polyline", "polygon", "text", "title"]);
// Matplotlib's markers as corners, the turn in degrees, and how far every second corner is drawn in.
const MARKERS = {
  o: [16, 0], s: [4, 45], D: [4, 0], d: [4, 0], p: [5, 0], h: [6, 0], "^": [3, 0], ">": [3, 90], v: [3, 180],
  "<": [3, 270], "*": [10, 0, 0.5], P: [8, 0, 0.4], "+": [8, 0, 0.3], X: [8, 45, 0.4], x: [8, 45, 0.3], _: [4, 90, 0.3],
};

function make(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

// As in Python, and so in the terminal, an exact half goes to the even digit.
function fixed(value, digits = 3) {
  if (value == null) return "–";
  const isHalf = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  return (isHalf ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : value).toFixed(digits);
}

const signed = (value, digits = 3) =>
  (value == null ? "–" : (Number(fixed(value, digits)) < 0 ? "−" : "+") + fixed(Math.abs(value), digits));
const range = (bounds) => (bounds?.[0] == null ? "–" : bounds.map((bound) => fixed(bound)).join("–"));
const percent = (share) => `${fixed(100 * share, share > 0 && share < 0.0095 ? 1 : 0)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
// A long name breaks between its parameters, and is never cut.
const breakable = (name) => name.split(/(?<=[:,])|(?=@)/).flatMap((part) => [part, make("wbr")]);
const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);
const line = (x1, y1, x2, y2, stroke, width = 1) => make("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
const text = (x, y, anchor, content) => make("text", { x, y, "text-anchor": anchor, "dominant-baseline": "middle" }, content);
const chart = (width, height, ...parts) => make("svg", { width, height }, parts);
const nothing = (reason) => make("p", { class: "empty" }, reason);

function scrollingTable(label, kind, headings, rows) {
  return make("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label, "data-key": label },
    make("table", { class: kind }, make("thead", {}, make("tr", {}, headings)), make("tbody", {}, rows)));
}

function ticks(from, to, steps, most) {
  const step = steps.find((size) => (to - from) / size <= most) ?? steps.at(-1);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

function marker(x, y, { colour, marker: code }, radius = 4.5) {
  const [corners, turn, inner = 1] = MARKERS[code] ?? MARKERS.o;
  const points = Array.from({ length: corners }, (_, at) => {
    const angle = (Math.PI * turn) / 180 + (2 * Math.PI * at) / corners;
    const reach = radius * (at % 2 ? inner : 1) * (corners === 16 ? 0.8 : inner < 1 ? 1.25 : 1);
    return `${x + reach * Math.sin(angle)},${y - reach * Math.cos(angle)}`;
  });
  return make("polygon", { points: points.join(" "), fill: colour });
}

function stroke(points, look, width) {
  const dashes = look.dashed ? "5 3" : null;
  return make("polyline", { points: points.join(" "), fill: "none", stroke: look.colour, "stroke-width": width, "stroke-dasharray": dashes });
}

const swatch = (look) => chart(26, 12, stroke([[0, 6], [26, 6]], look, 2), marker(13, 6, look));

function intervalBar(mean, interval, colour) {
  const x = scale(0, 1, 0, 110);
  return chart(110, 12,
    make("rect", { width: 110, height: 12, rx: 2, fill: "#f0f2f5" }),
    make("rect", { class: "bar", width: x(mean), height: 12, rx: 2, fill: colour, opacity: 0.55 }),
    interval && line(x(interval[0]), 6, x(interval[1]), 6, INK, 2));
}

// Each curve has a name, a look, points of [x, mean, low, high], and is in front or not. The x axis is logarithmic,
// so a point at zero, such as a selector that scores no frames, is drawn as a level line.
function lineChart(width, curves, { marks, format, xTitle, yTitle, target }) {
  const xs = curves.flatMap((curve) => curve.points.map(([at]) => at)).filter(Boolean);
  const [least, most, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(380, Math.max(250, width / 2))];
  const along = scale(Math.log(least), Math.log(most), 50, width - 22);
  const [x, y] = [(at) => (least < most ? along(Math.log(at)) : width / 2), scale(0, 1, bottom, 30)];
  const path = (points) => points.flatMap(([at, mean]) => (at ? [[x(at), y(mean)]] : [[34, y(mean)], [width, y(mean)]]));
  const labelled = [];
  for (const at of marks.filter((mark) => mark >= least * 0.9 && mark <= most * 1.1).reverse()) {
    if (!labelled.length || x(labelled.at(-1)) - x(at) > 32) labelled.push(at);
  }
  return chart(width, bottom + 46,
    [0, 0.2, 0.4, 0.6, 0.8, 1].map((at) => [line(34, y(at), width, y(at), RULE), text(26, y(at), "end", fixed(at, 1))]),
    labelled.map((at) => [line(x(at), bottom, x(at), bottom + 4, MUTED), text(x(at), bottom + 15, "middle", format(at))]),
    text(0, 9, "start", yTitle), text(width / 2 + 14, bottom + 36, "middle", xTitle),
    target != null && make("line", { x1: 34, x2: width, y1: y(target), y2: y(target), stroke: INK, "stroke-dasharray": "2 4" }),
    curves.filter((curve) => !curve.inFront).map(({ points }) => stroke(path(points), { colour: "#dde0e6" }, 1.2)),
    curves.filter((curve) => curve.inFront).map(({ name, look, points }) => make("g", { class: "curve" },
      make("title", {}, name),
      stroke(path(points), look, 2),
      points.filter(([at]) => at).map(([at, mean, low, high]) =>
        [low != null && line(x(at), y(low), x(at), y(high), look.colour), marker(x(at), y(mean), look)]))));
}

// Each gap has a name, a mean, and bounds that are null without an interval.
function forestChart(width, gaps) {
  const reach = gaps.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [from, to] = [Math.min(0, ...reach) - 0.01, Math.max(0, ...reach) + 0.01];
  const plot = width > 700 ? width - 460 : width;
  const x = scale(from, to, 18, plot - 18);
  const marks = ticks(from, to, [0.01, 0.02, 0.05, 0.1, 0.2, 0.5], plot / 70);
  const rows = gaps.map(({ name, mean, low, high }) => {
    const colour = low > 0 ? GOOD : high < 0 ? BAD : MUTED;
    return make("div", {}, make("span", { class: "name" }, breakable(name)),
      chart(plot, 24, marks.map((at) => line(x(at), 0, x(at), 24, at ? RULE : INK)),
        low != null && line(x(low), 12, x(high), 12, colour, 2.5), make("circle", { cx: x(mean), cy: 12, r: 4.5, fill: colour })),
      make("span", { class: "figures" }, signed(mean), low != null && make("small", {}, ` [${signed(low)}, ${signed(high)}]`)));
  });
  const axis = chart(plot, 22, marks.map((at) => text(x(at), 12, "middle", at ? signed(at, 2) : "0")));
  return make("div", { class: width > 700 ? "forest wide" : "forest" }, rows, make("div", {}, axis));
}
