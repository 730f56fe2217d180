// One function for each section, which fills the element of its name. Any change of state draws them all again.

const DIGITS = { frames: 1, frames_scored: 0, ms_per_item: 2, missing: 0, unparsed: 0, refused: 0, event_unparsed: 0 };
const UNCOMPARED = ["signal_ap", "scored_share", ...Object.keys(DIGITS)];
const metricName = () => headings.get(state.metric);
const nameCell = (row) => make("td", { class: "name" }, breakable(nameOf(row)));
const tableRow = (row, ...cells) => make("tr", { class: row.rank ? null : "unranked" }, cells);
const selectorHeading = () => make("th", { class: "name" }, "selector");

function controls() {
  const names = view().rows.map((row) => row.name);
  return [
    data.metrics.length > 1 && buttons("Metric", "metric", data.metrics, data.metrics.map((key) => headings.get(key))),
    buttons("K", "k", data.ks),
    data.regimes.length > 1 && buttons("Regime", "regime", data.regimes),
    menu("Baseline", "baseline", names, names.indexOf(baseline())),
  ];
}

function leaderboard() {
  const { rows } = view();
  const isShown = (key) => rows.some((row) => (key in DIGITS ? row[key] : row[key] != null));
  const others = [...headings.keys()].filter((key) => key !== state.metric && isShown(key));
  const sort = ["name", "rank", ...others].includes(state.sort) ? state.sort : state.metric;
  const heading = (key, label, kind) => make("th",
    { class: kind, "aria-sort": sort === key ? (state.descending ? "descending" : "ascending") : null },
    make("button", {
      "data-key": `sort ${key}`, click: () => change({ sort: key, descending: sort === key ? !state.descending : !kind }),
    }, label));
  const cell = (row, key) => {
    const best = Math.max(...rows.filter((other) => other.rank).map((other) => other[key] ?? -1));
    const kind = row.rank && !UNCOMPARED.includes(key) && row[key] === best ? "best" : key === "missing" && row[key] ? "warning" : null;
    const interval = state.intervals && key !== state.metric && row[`${key}_ci`] && make("small", {}, range(row[`${key}_ci`]));
    return make("td", { class: kind }, key === "scored_share" && row[key] != null ? percent(row[key]) : fixed(row[key], DIGITS[key]), interval);
  };
  const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0) * (state.descending ? -1 : 1);
  const sorted = [...rows].sort((a, b) => !a.rank - !b.rank || compare(a[sort] ?? -1, b[sort] ?? -1));
  return [
    scrollingTable("Leaderboard", "ruled",
      [
        heading("rank", "rank", "left"), heading("name", "selector", "name"), make("th", { class: "bars" }),
        heading(state.metric, metricName()), make("th", {}, "95% interval"), others.map((key) => heading(key, headings.get(key))),
      ],
      sorted.map((row) => tableRow(row,
        make("td", { class: "left" }, row.rank && (row.rank < row.worst_rank ? `${row.rank}–${row.worst_rank}` : `${row.rank}`)),
        nameCell(row),
        make("td", { class: "bars" }, row[state.metric] != null &&
          intervalBar(row[state.metric], row[`${state.metric}_ci`], looks.get(row.name).colour)),
        cell(row, state.metric), make("td", {}, range(row[`${state.metric}_ci`])), others.map((key) => cell(row, key))))),
    make("div", { class: "controls" }, buttons("Intervals of", "intervals", [false, true], [metricName(), "every metric"])),
  ];
}

// The same rule as Leaderboard.frames_needed, for a target that the reader chooses.
function crossing(points) {
  const at = points.findIndex(([, value]) => value >= state.target);
  if (at <= 0) return at ? `> ${points.at(-1)[0]}` : `≤ ${points[0][0]}`;
  const [[k0, below], [k1, above]] = points.slice(at - 1, at + 1);
  return fixed(k0 * (k1 / k0) ** ((state.target - below) / (above - below)), 1);
}

// A chart, a legend that brings lines forward or sends them back, and the same values as a table.
function linesWithLegend(key, width, allRows, pointsByName, axes, remark = () => null) {
  const rows = allRows.filter((row) => pointsByName.get(row.name)?.length);
  const usual = [...rows.slice(0, 4).map((row) => row.name), baseline(), "oracle"];
  const curves = rows.map((row) => ({
    row, name: row.name, look: looks.get(row.name), points: pointsByName.get(row.name),
    inFront: !state.hidden.includes(row.name) && [...usual, ...state.front].includes(row.name),
  }));
  const without = (list, name) => list.filter((other) => other !== name);
  const legend = curves.map(({ row, name, look, points, inFront }) => make("button", {
    "data-key": `${key} ${name}`, "aria-pressed": inFront,
    click: () => change(inFront
      ? { hidden: [...state.hidden, name], front: without(state.front, name) }
      : { hidden: without(state.hidden, name), front: [...state.front, name] }),
  }, swatch(look), make("span", {}, breakable(nameOf(row))), remark(points)));
  const values = () => scrollingTable(`Values by ${axes.xTitle}`, "ruled",
    [selectorHeading(), make("th", { class: "left", colspan: 99 }, `${axes.xTitle}: ${metricName()}, and its 95% interval`)],
    curves.map(({ row, points }) => tableRow(row, nameCell(row), points.map(([at, mean, ...bounds]) =>
      make("td", { class: "left" }, `${axes.format(at)}: ${fixed(mean)}`, make("small", {}, range(bounds)))))));
  return [
    make("div", { class: width > 700 ? "beside" : null },
      lineChart(width > 700 ? width - 290 : width, curves, { yTitle: metricName(), ...axes }), make("div", { class: "legend" }, legend)),
    disclosure("Values", `${key} values`, values),
  ];
}

function budget(width) {
  const { curves } = data.budgets.find(({ metric, regime }) => metric === state.metric && regime === state.regime);
  const marks = [...new Set(curves.flatMap(([, points]) => points.map(([k]) => k)))].sort((a, b) => a - b);
  if (!marks.length) return nothing("No item has evidence.");
  const axes = { marks, format: String, xTitle: "K, frames picked", target: state.target };
  return linesWithLegend("budget", width, view().rows, new Map(curves), axes, crossing);
}

function scored(width) {
  const curves = view().scored;
  if (!curves.some(([, points]) => points.some(([share]) => share))) return nothing("No row records any frames scored.");
  const marks = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1];
  const axes = { marks, format: percent, xTitle: "share of candidates scored" };
  // A selector has one line through all its caps.
  const rows = new Map(view().rows.map((row) => [row.selector, { ...row, name: row.selector }]));
  return [
    curves.every(([, points]) => points.length < 2) && nothing("Each selector ran under one cap. Evaluate with several values of --max-scored for lines."),
    linesWithLegend("scored", width, [...rows.values()], new Map(curves), axes),
  ];
}

function differences(width) {
  const { rows, differences: table } = view();
  const fromBaseline = table[rows.findIndex((row) => row.name === baseline())];
  const gaps = rows.map((row, at) => ({ row, name: nameOf(row), mean: fromBaseline[at][0], low: fromBaseline[at][1], high: fromBaseline[at][2] }))
    .filter(({ row, mean }) => row.rank && row.name !== baseline() && mean != null);
  return gaps.length ? forestChart(width, gaps) : nothing("There is nothing to compare.");
}

function hardest() {
  const parts = state.regime === data.regimes[0] && data.regimes.length > 1 ? data.regimes.slice(1) : [state.regime];
  const drops = parts.flatMap((regime) => view(regime).drops.map((drop) => ({ ...drop, regime })));
  const lines = view().rows.filter((row) => row.rank).map((row) => {
    const [drop] = drops.filter(({ name }) => name === row.name).sort((a, b) => b.at_least - a.at_least);
    if (!drop) return tableRow(row, nameCell(row), make("td", { class: "left", colspan: 4 }, "no factor makes a clear difference"));
    const link = make("button", { class: "link", "data-key": `drop ${row.name}`, click: () => change({ regime: drop.regime, factor: drop.factor }) }, drop.factor);
    const level = ([name, mean]) => make("td", { class: "left" }, `${fixed(mean, 2)} at ${name}`);
    return tableRow(row, nameCell(row), make("td", { class: "left" }, link, parts.length > 1 && ` in ${drop.regime}`),
      level(drop.easy), level(drop.hard), make("td", {}, fixed(drop.at_least, 2)));
  });
  const titles = ["factor that hurts most", `${metricName()} falls from`, "to"].map((title) => make("th", { class: "left" }, title));
  return scrollingTable("The factor that hurts most", "ruled", [selectorHeading(), titles, make("th", {}, "by at least")], lines);
}

function heatCell(value, reference) {
  const shown = value == null || (state.relative && reference == null) ? null : value - (state.relative ? reference : 0);
  const strength = state.relative ? Math.min(1, Math.abs(shown) / 0.4) : shown ** 1.5;
  const colour = `color-mix(in srgb, ${shown < 0 ? BAD : GOOD} ${Math.round(100 * strength)}%, #f6f7f9)`;
  const style = `background: ${colour}; color: ${strength > 0.75 ? "white" : INK}`;
  return make("td", { style }, state.relative ? signed(shown, 2) : fixed(shown, 2));
}

function factors() {
  const { rows, factors: varied } = view();
  if (!varied.length) return nothing("No factor varies among these items.");
  const names = varied.map(({ name }) => name);
  const chosen = Math.max(0, names.indexOf(state.factor));
  const [{ levels }, reference] = [varied[chosen], rows.findIndex((row) => row.name === baseline())];
  return [
    make("div", { class: "controls" }, menu("Factor", "factor", names, chosen),
      buttons("Show", "relative", [false, true], [metricName(), "minus the baseline's"])),
    scrollingTable("Levels of the factor", "heat",
      [selectorHeading(), levels.map(({ name, n }) => make("th", {}, name, make("small", {}, counted(n, "item"))))],
      rows.map((row, at) => tableRow(row, nameCell(row), levels.map(({ means }) => heatCell(means[at], means[reference]))))),
  ];
}

const fill = (node, content) => node.replaceChildren(...make("div", {}, content).childNodes);
const byId = (id) => document.getElementById(id);
let drawnWidth;

function draw() {
  const focused = document.activeElement?.dataset.key;
  const scrolled = new Map([...document.querySelectorAll(".scroll")].map((node) => [node.dataset.key, node.scrollLeft]));
  drawnWidth = byId("budget").clientWidth;
  for (const section of [controls, leaderboard, budget, scored, differences, hardest, factors, examples]) {
    fill(byId(section.name), section(Math.max(240, drawnWidth)));
  }
  for (const node of document.querySelectorAll(".metric")) fill(node, metricName());
  for (const node of document.querySelectorAll("[data-key]")) {
    if (scrolled.get(node.dataset.key)) node.scrollLeft = scrolled.get(node.dataset.key);
    if (node.dataset.key === focused) node.focus({ preventScroll: true });
  }
}

function start() {
  readAddress();
  byId("target").value = state.target;
  draw();
}

document.title = `${data.title} · TempRel leaderboard`;
fill(byId("title"), data.title);
fill(byId("summary"), data.summary);
fill(byId("notes"), data.notes.map((note) => make("li", {}, note)));
fill(byId("provenance"), data.provenance.map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
// Drawing on "change" would replace a button between the press that leaves this field and its release.
byId("target").addEventListener("input", ({ target }) => {
  if (target.valueAsNumber >= 0 && target.valueAsNumber <= 1) change({ target: target.valueAsNumber });
});
addEventListener("statechange", draw);
addEventListener("hashchange", start);
addEventListener("resize", () => byId("budget").clientWidth !== drawnWidth && draw());
start();
