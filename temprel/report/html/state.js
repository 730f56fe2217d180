// What the reader has chosen. It is kept in the address, so a reload or a shared link shows the same view.

const data = JSON.parse(document.getElementById("content").textContent);
const DEFAULTS = {
  metric: data.metrics[0], k: data.ks[0], regime: data.regimes[0], baseline: data.baseline, sort: "", descending: true,
  intervals: false, target: 0.8, front: [], hidden: [], factor: "", relative: false, other: "", zoom: [], open: [],
};
const state = {};

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, usual] of Object.entries(DEFAULTS)) {
    const read = { string: String, number: Number, boolean: (word) => word === "true" }[typeof usual];
    state[key] = !given.has(key) ? usual : read ? read(given.get(key)) : given.getAll(key);
  }
  for (const [key, known] of [["metric", data.metrics], ["k", data.ks], ["regime", data.regimes]]) {
    if (!known.includes(state[key])) state[key] = DEFAULTS[key];
  }
  if (!(state.target >= 0 && state.target <= 1)) state.target = DEFAULTS.target;
}

function change(changes) {
  Object.assign(state, changes);
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  const pairs = changed.flatMap(([key, value]) => [value].flat().map((part) => [key, part]));
  history.replaceState(null, "", `#${new URLSearchParams(pairs)}`);
  dispatchEvent(new Event("statechange"));
}

const toggled = (list, entry) => (list.includes(entry) ? list.filter((other) => other !== entry) : [...list, entry]);
const view = (regime = state.regime) =>
  data.views.find((one) => one.metric === state.metric && one.k === state.k && one.regime === regime);
const looks = new Map(data.looks);
const headings = new Map(data.headings);
const nameOf = (row) => row.name + (row.ours ? "*" : "");

// A baseline that did not run at this K gives way to the first row.
function baseline() {
  const names = view().rows.map((row) => row.name);
  return [state.baseline, data.baseline, names[0]].find((name) => names.includes(name));
}

// Controls have a data-key, by which they get the focus back after they are drawn again.
function buttons(label, key, values, names = values) {
  return make("div", { class: "control", role: "group", "aria-label": label }, make("span", {}, label),
    values.map((value, at) => make("button", {
      "data-key": `${key} ${at}`, "aria-pressed": state[key] === value, click: () => change({ [key]: value }),
    }, String(names[at]))));
}

function menu(label, key, names, chosen, choose = (at) => change({ [key]: names[at] })) {
  const options = names.map((name, at) => make("option", { selected: at === chosen ? "" : null }, name));
  const select = make("select", { "data-key": key, change: () => choose(select.selectedIndex) }, options);
  return make("label", { class: "control" }, make("span", {}, label), select);
}

function disclosure(label, key, content) {
  const isOpen = state.open.includes(key);
  const click = () => change({ open: toggled(state.open, key) });
  return [make("button", { class: "disclosure", "data-key": key, "aria-expanded": isOpen, click }, label), isOpen && content()];
}
