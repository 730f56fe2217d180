// The page's state, and one function for each section. Any change of state draws them all again.

const data = JSON.parse(document.getElementById("content").textContent);
const about = data.provenance;
const METRICS = [
  ["any_hit", "any hit"], ["solved", "solved"], ["precision", "precision"], ["localization_ap", "loc. AP"],
  ["localization_auc", "loc. AUC"], ["signal_ap", "signal AP"], ["ukss", "UKSS"],
];
const state = {
  k: data.ks[0], regime: "all", baseline: about.baseline ?? "uniform", rival: null,
  sort: "hit_rate", descending: true, target: 0.8, forward: null, factor: null, relative: false,
};

const rowsAt = (regime) => data.rows.filter((row) => row.k === state.k && row.regime === regime);
const regimeAt = () => data.regimes.indexOf(state.regime);
const runAt = (selector) => data.runs.findIndex((run) => run.selector === selector && run.k === state.k);
const nameOf = (row) => row.selector + (row.ours ? "*" : "");
const nothing = (reason) => make("p", { class: "empty" }, reason);

function change(changes) {
  const controls = () => [...document.querySelectorAll("button, select, input")];
  const focused = controls().indexOf(document.activeElement);
  Object.assign(state, changes);
  draw();
  controls()[focused]?.focus({ preventScroll: true });
}

function buttons(label, key, values, names = values) {
  return make("div", { class: "control" }, make("span", {}, label), values.map((value, at) =>
    make("button", { "aria-pressed": state[key] === value, click: () => change({ [key]: value }) }, String(names[at]))));
}

function menu(label, key, values) {
  const options = values.map((value) => make("option", { selected: value === state[key] ? "" : null }, value));
  const select = make("select", { change: () => change({ [key]: values[select.selectedIndex] }) }, options);
  return make("label", { class: "control" }, make("span", {}, label), select);
}

function controls() {
  const names = rowsAt("all").map((row) => row.selector);
  if (!names.includes(state.baseline)) state.baseline = names[0];
  return [
    buttons("K", "k", data.ks),
    data.regimes.length > 1 && buttons("Regime", "regime", data.regimes),
    menu("Baseline", "baseline", names),
  ];
}

function leaderboard() {
  const rows = rowsAt(state.regime);
  const figures = [...METRICS, ["frames", "frames", 1], ["ms_per_item", "ms / item", 2]]
    .filter(([key]) => rows.some((row) => row[key] != null));
  const heading = (key, label, kind) => make("th",
    { class: kind, "aria-sort": state.sort === key ? (state.descending ? "descending" : "ascending") : null },
    make("button", { click: () => change({ sort: key, descending: state.sort === key ? !state.descending : !kind }) }, label));
  const best = (key) => Math.max(...rows.filter((row) => row.rank).map((row) => row[key] ?? -1));
  const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0) * (state.descending ? -1 : 1);
  const sorted = [...rows].sort((a, b) => !a.rank - !b.rank || compare(a[state.sort] ?? -1, b[state.sort] ?? -1));
  return make("table", {},
    make("thead", {}, make("tr", {},
      heading("rank", "rank", "left"), heading("selector", "selector", "name"), make("th"), heading("hit_rate", "hit rate"),
      make("th", {}, "95% interval"), figures.map(([key, label]) => heading(key, label)))),
    make("tbody", {}, sorted.map((row) => make("tr", { class: row.rank ? null : "unranked" },
      make("td", { class: "left" }, row.rank && (row.rank < row.worst_rank ? `${row.rank}–${row.worst_rank}` : `${row.rank}`)),
      make("td", { class: "name", title: row.selector }, nameOf(row)),
      make("td", {}, row.hit_rate != null && intervalBar(row.hit_rate, row.hit_rate_ci, row.rank ? GOOD : MUTED)),
      make("td", { class: row.rank && row.hit_rate === best("hit_rate") ? "best" : null }, fixed(row.hit_rate)),
      make("td", {}, row.hit_rate_ci?.map((bound) => fixed(bound)).join("–") ?? "–"),
      figures.map(([key, , digits]) => make("td", {
        class: row.rank && !digits && key !== "signal_ap" && row[key] === best(key) ? "best" : null,
        title: row[`${key}_ci`]?.map((bound) => fixed(bound)).join(" to "),
      }, fixed(row[key], digits)))))));
}

// The same rule as Leaderboard.frames_needed, for a target that the reader chooses.
function crossing(points, target) {
  const at = points.findIndex(([, value]) => value >= target);
  if (at <= 0) return at ? `> ${points.at(-1)[0]}` : `≤ ${points[0][0]}`;
  const [[k0, below], [k1, above]] = points.slice(at - 1, at + 1);
  return fixed(k0 * (k1 / k0) ** ((target - below) / (above - below)), 1);
}

function budget() {
  const byName = new Map(data.curves[regimeAt()]);
  const rows = rowsAt(state.regime).filter((row) => row.hit_rate != null);
  if (!rows.length) return nothing("No item has evidence.");
  const forward = state.forward ?? [...new Set([...rows.slice(0, 4).map((row) => row.selector), state.baseline, "oracle"])];
  const curves = rows.map((row) => ({
    selector: row.selector, name: nameOf(row), points: byName.get(row.selector), dashed: !row.rank,
    colour: !forward.includes(row.selector) ? null : row.rank ? PALETTE[forward.indexOf(row.selector) % PALETTE.length] : INK,
  }));
  const toggle = (name) => change({ forward: forward.includes(name) ? forward.filter((other) => other !== name) : [...forward, name] });
  const target = make("input", {
    type: "number", min: 0, max: 1, step: 0.05, value: state.target,
    change: () => change({ target: Math.min(1, Math.max(0, target.valueAsNumber || 0)) }),
  });
  return make("div", { class: "beside" }, budgetChart(curves, state.target), make("div", { class: "legend" },
    make("div", { class: "controls" }, make("label", { class: "control" }, make("span", {}, "Frames for hit rate"), target)),
    curves.map(({ selector, name, points, colour }) =>
      make("button", { "aria-pressed": Boolean(colour), click: () => toggle(selector) },
        make("i", { style: `background: ${colour ?? "#d5d9e0"}` }), make("span", {}, name), crossing(points, state.target)))));
}

function differences() {
  const names = data.runs.filter((run) => run.k === state.k).map((run) => run.selector);
  const fromBaseline = data.differences[data.ks.indexOf(state.k)][regimeAt()][names.indexOf(state.baseline)];
  const gaps = rowsAt(state.regime).filter((row) => row.rank && row.selector !== state.baseline).map((row) => {
    const [mean, low, high] = fromBaseline[names.indexOf(row.selector)];
    return { name: nameOf(row), mean, low, high };
  });
  return gaps.length ? forestChart(gaps) : nothing("There is no other selector to compare.");
}

function heatCell(value, reference) {
  const gap = value - reference;
  const strength = state.relative ? Math.min(1, Math.abs(gap) / 0.4) : value ** 1.5;
  const colour = `color-mix(in srgb, ${state.relative && gap < 0 ? BAD : GOOD} ${Math.round(100 * strength)}%, #f6f7f9)`;
  const style = `background: ${colour}; color: ${strength > 0.68 ? "white" : INK}`;
  return make("td", { style }, state.relative ? signed(gap, 2) : fixed(value, 2));
}

function factors() {
  const varied = data.factors.filter((factor) => factor.levels[regimeAt()].length > 1);
  if (!varied.length) return nothing("No factor varies among these items.");
  const factor = varied.find(({ name }) => name === state.factor) ?? varied[0];
  const levels = factor.levels[regimeAt()];
  state.factor = factor.name;
  return [
    make("div", { class: "controls" }, menu("Factor", "factor", varied.map(({ name }) => name)),
      buttons("Show", "relative", [false, true], ["hit rate", "less the baseline's"])),
    make("div", { class: "scroll" }, make("table", { class: "heat" },
      make("tr", {}, make("th", { class: "name" }, "selector"),
        levels.map(({ name, n }) => make("th", {}, name, make("small", {}, `${n} items`)))),
      rowsAt(state.regime).map((row) => make("tr", { class: row.rank ? null : "unranked" },
        make("td", { class: "name" }, nameOf(row)),
        levels.map(({ means }) => heatCell(means[runAt(row.selector)], means[runAt(state.baseline)])))))),
  ];
}

function frameStrip(item, { name, picks }) {
  const frames = new Map(data.examples.frames[item.video]);
  const colourAt = (timeS) => clueColour(item, timeS, about.tolerance_s);
  const shown = picks.filter((timeS) => frames.has(timeS)).sort((a, b) => !colourAt(a) - !colourAt(b)).slice(0, 8);
  return shown.length > 0 && make("div", { class: "strip" },
    make("span", {}, name, shown.length < picks.length && make("small", {}, make("br"), `${shown.length} of ${picks.length}`)),
    shown.sort((a, b) => a - b).map((timeS) => make("figure", {},
      make("img", {
        src: `data:image/webp;base64,${frames.get(timeS)}`, alt: `Frame at ${clock(timeS)}`,
        class: colourAt(timeS) ? null : "miss", style: colourAt(timeS) && `border-color: ${colourAt(timeS)}`,
      }), clock(timeS))));
}

function laneOf(item, selector) {
  const [, picks, hitRate] = item.picks.find(([run]) => run === runAt(selector));
  return { name: selector, picks, hitRate };
}

function itemsWhereAhead(winner, loser) {
  const items = new Map(data.examples.items);
  const lists = data.examples.pairs.filter(([a, b, regime]) =>
    a === runAt(winner) && b === runAt(loser) && (state.regime === "all" || regime === regimeAt()));
  // Over all regimes, each contributes its widest gap; otherwise one regime would fill the list.
  const cards = lists.flatMap(([, , , positions]) => positions.slice(0, lists.length > 1 ? 1 : undefined))
    .map((position) => items.get(position))
    .map((item) => ({ item, lanes: [laneOf(item, winner), laneOf(item, loser)] }))
    .sort((a, b) => b.lanes[0].hitRate - b.lanes[1].hitRate - a.lanes[0].hitRate + a.lanes[1].hitRate)
    .slice(0, 4)
    .map(({ item, lanes }) => make("div", { class: "item" },
      item.question && make("p", {}, item.question), make("small", {}, [item.regime, item.id].filter(Boolean).join(" · ")),
      itemChart(item, lanes, about.tolerance_s), item.video != null && lanes.map((lane) => frameStrip(item, lane))));
  const reason = lists.length ? "On no item." : "This pair is not included. Evaluate fewer selectors to see it.";
  return [make("h3", {}, `${winner} finds more than ${loser}`), cards.length ? cards : nothing(reason)];
}

function examples() {
  if (!data.examples) return nothing("Give temprel merge the option --data to draw single items.");
  const rivals = rowsAt("all").filter((row) => row.rank && row.selector !== state.baseline).map((row) => row.selector);
  if (!rivals.length) return nothing("There is no other selector to compare.");
  if (!rivals.includes(state.rival)) state.rival = rivals[0];
  return [
    make("div", { class: "controls" }, menu("Compare the baseline with", "rival", rivals)),
    itemsWhereAhead(state.rival, state.baseline), itemsWhereAhead(state.baseline, state.rival),
  ];
}

function provenance() {
  const { selectors, ...settings } = about;
  const parameters = Object.entries(selectors).map(([name, { parameters, predictions }]) => [
    name, predictions ? `picks from ${predictions}` : Object.entries(parameters).map((pair) => pair.join("=")).join(", "),
  ]);
  return [...Object.entries(settings), ...parameters].filter(([, value]) => value != null && String(value))
    .map(([name, value]) => [make("dt", {}, name), make("dd", {}, [value].flat().join(", "))]);
}

function fill(id, content) {
  document.getElementById(id).replaceChildren(...make("div", {}, content).childNodes);
}

function draw() {
  for (const section of [controls, leaderboard, budget, differences, factors, examples]) fill(section.name, section());
}

document.title = `${about.data} · TempRel leaderboard`;
fill("title", about.data);
fill("summary", [
  `${data.count.toLocaleString("en")} items`, about.tier && `tier ${about.tier}`, about.split && `split ${about.split}`,
  about.scorer && `scorer ${about.scorer}`, `tolerance ${about.tolerance_s} s`, `digest ${about.digest.slice(0, 8)}`,
].filter(Boolean).join("  ·  "));
fill("notes", data.notes.map((note) => make("li", {}, note)));
fill("provenance", provenance());
draw();
