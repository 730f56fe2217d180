// Elements and charts. Text enters the page only as text nodes, so a user's names and questions cannot become markup.
"use strict";

const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b52ab", "#a6761d"];
const [INK, MUTED, RULE, GOOD, BAD] = ["#1f2430", "#b6bcc7", "#e3e6eb", "#0072b2", "#d55e00"];
const SVG_TAGS = new Set(["svg", "line", "rect", "circle", "polyline", "text", "title"]);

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

const fixed = (value, digits = 3) => (value == null ? "–" : value.toFixed(digits));
const signed = (value, digits = 3) => (value == null ? "–" : (value < 0 ? "−" : "+") + fixed(Math.abs(value), digits));
const clipped = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const scale = (from, to, start, end) => (value) => start + ((value - from) / (to - from || 1)) * (end - start);
const line = (x1, y1, x2, y2, stroke, width = 1) => make("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
const text = (x, y, anchor, content, kind) =>
  make("text", { x, y, "text-anchor": anchor, "dominant-baseline": "middle", class: kind }, content);
const chart = (width, height, ...parts) => make("svg", { class: "chart", viewBox: `0 0 ${width} ${height}` }, parts);

function clock(timeS) {
  const [minutes, seconds] = [Math.floor(timeS / 60), Math.floor(timeS % 60)];
  return `${minutes}:${String(seconds).padStart(2, "0")}`;
}

function ticks(from, to, steps) {
  const step = steps.find((size) => (to - from) / size <= 10) ?? steps.at(-1);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, at) => (first + at) * step);
}

function intervalBar(mean, interval, colour) {
  const x = scale(0, 1, 0, 130);
  return make("svg", { width: 130, height: 12 },
    make("rect", { width: 130, height: 12, rx: 2, fill: "#f0f2f5" }),
    make("rect", { width: x(mean), height: 12, rx: 2, fill: colour, opacity: 0.45 }),
    interval && line(x(interval[0]), 6, x(interval[1]), 6, INK, 2));
}

// Each of `curves` has a name, points of [k, hit rate], and a colour if it is in front.
function budgetChart(curves, target) {
  const ks = [...new Set(curves.flatMap((curve) => curve.points.map(([k]) => k)))].sort((a, b) => a - b);
  const along = scale(Math.log(ks[0]), Math.log(ks.at(-1)), 60, 785);
  const [x, y] = [(k) => along(Math.log(k)), scale(0, 1, 400, 10)];
  const frontLast = [...curves].sort((a, b) => Boolean(a.colour) - Boolean(b.colour));
  return chart(800, 445,
    [0, 0.2, 0.4, 0.6, 0.8, 1].map((at) => [line(46, y(at), 795, y(at), RULE), text(38, y(at), "end", fixed(at, 1))]),
    ks.map((k) => text(x(k), 416, "middle", String(k))),
    text(420, 436, "middle", "K, frames picked"),
    make("line", { x1: 46, x2: 795, y1: y(target), y2: y(target), stroke: INK, "stroke-dasharray": "2 4" }),
    frontLast.map(({ name, points, colour, dashed }) => [
      make("polyline", {
        points: points.map(([k, value]) => `${x(k)},${y(value)}`).join(" "),
        fill: "none", stroke: colour ?? "#d5d9e0", "stroke-width": colour ? 2.2 : 1.2,
        "stroke-dasharray": dashed ? "6 4" : null,
      }, make("title", {}, name)),
      colour && points.map(([k, value]) => make("circle", { cx: x(k), cy: y(value), r: 3.2, fill: colour },
        make("title", {}, `${name}, K = ${k}: ${fixed(value)}`))),
    ]));
}

// Each of `gaps` has a name, a mean, and bounds that are null without an interval.
function forestChart(gaps) {
  const reach = gaps.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [from, to] = [Math.min(0, ...reach) - 0.01, Math.max(0, ...reach) + 0.01];
  const [x, bottom] = [scale(from, to, 210, 840), 24 * gaps.length + 4];
  return chart(1052, bottom + 26,
    ticks(from, to, [0.01, 0.02, 0.05, 0.1, 0.2]).map((at) => [
      line(x(at), 0, x(at), bottom, at ? RULE : INK), text(x(at), bottom + 14, "middle", at ? signed(at, 2) : "0"),
    ]),
    gaps.map(({ name, mean, low, high }, at) => {
      const [y, colour] = [24 * at + 14, low > 0 ? GOOD : high < 0 ? BAD : "#8a93a3"];
      return [
        text(190, y, "end", clipped(name, 26), "label"),
        low != null && line(x(low), y, x(high), y, colour, 2.5),
        make("circle", { cx: x(mean), cy: y, r: 4.5, fill: colour }),
        text(910, y, "end", signed(mean), "label"),
        low != null && text(922, y, "start", `[${signed(low)}, ${signed(high)}]`),
      ];
    }));
}

function clueColour(item, timeS, toleranceS) {
  const span = item.evidence.find(([, start, end]) => start - toleranceS <= timeS && timeS < end + toleranceS);
  return span && PALETTE[span[0] % PALETTE.length];
}

// Each of `lanes` has a name, picks in seconds and a hit rate.
function itemChart(item, lanes, toleranceS) {
  const endS = Math.max(item.duration_s, ...item.evidence.map((span) => span[2]), ...lanes.flatMap((lane) => lane.picks));
  const x = scale(0, endS, 135, 965);
  let top = 6;
  const curves = Object.entries(item.curves).map(([name, [lastS, packed]]) => {
    const height = name === "relevance" ? 64 : 24;
    const values = Array.from(atob(packed), (byte) => byte.charCodeAt(0));
    const [along, y] = [scale(0, values.length - 1, x(0), x(lastS)), scale(0, 255, top + height, top)];
    top += height + 6;
    const points = values.map((value, at) => `${along(at).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
    const stroke = name === "relevance" ? INK : "#8a93a3";
    return [text(122, y(128), "end", name), make("polyline", { points, fill: "none", stroke, "stroke-width": 0.9 })];
  });
  const bottom = top + 22 * lanes.length;
  return chart(1020, bottom + 22,
    item.evidence.map(([clue, start, end]) => make("rect", {
      x: x(start), width: Math.max(2, x(end) - x(start)), height: bottom, fill: PALETTE[clue % PALETTE.length], opacity: 0.25,
    })),
    curves,
    lanes.map(({ name, picks, hitRate }, at) => {
      const y = top + 22 * at + 10;
      return [
        text(122, y, "end", clipped(name, 17), "label"), line(x(0), y, x(endS), y, RULE),
        picks.map((timeS) => {
          const colour = clueColour(item, timeS, toleranceS);
          const look = colour ? { r: 5.5, fill: colour, stroke: "white" } : { r: 3.2, fill: "white", stroke: "#667085" };
          return make("circle", { cx: x(timeS), cy: y, ...look }, make("title", {}, `${timeS} s`));
        }),
        text(1015, y, "end", fixed(hitRate, 2), "label"),
      ];
    }),
    ticks(0, endS, [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800]).map((timeS) =>
      text(x(timeS), bottom + 13, "middle", clock(timeS))));
}
