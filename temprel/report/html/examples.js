// The items on which two selectors disagree most: curves, evidence, picks and frames.

const CLUE_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7b52ab", "#a6761d"];
const MOST_ZOOMS = 40;

function clock(timeS, digits = 0) {
  const whole = Math.floor(timeS * 10 ** digits + 1e-6) / 10 ** digits;
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

function clueAt(item, timeS) {
  return item.evidence.find(([, start, end]) => start - data.tolerance_s <= timeS && timeS < end + data.tolerance_s)?.[0];
}

const clueColour = (clue) => (clue == null ? null : CLUE_COLOURS[clue % CLUE_COLOURS.length]);

// The stretches that the reader can enlarge, each as a name, a start and an end.
function stretches(item, lanes) {
  const endS = Math.max(item.duration_s, ...item.evidence.map((span) => span[2]), ...lanes.flatMap((lane) => lane.picks));
  const around = (start, end, margin) => [Math.max(0, start - margin), Math.min(endS, end + margin)];
  const spans = [...item.evidence].sort((a, b) => a[1] - b[1]);
  const [first, last] = [spans[0][1], Math.max(...spans.map((span) => span[2]))];
  return [
    ["the whole video", 0, endS],
    ["all the evidence", ...around(first, last, Math.max(2, (last - first) / 10))],
    ...spans.slice(0, spans.length > 1 ? MOST_ZOOMS : 0).map(([clue, start, end]) =>
      [`clue ${clue + 1} at ${clock(start)}`, ...around(start, end, Math.max(10, end - start))]),
  ];
}

function timeline(width, item, lanes, [, fromS, toS]) {
  const x = scale(fromS, toS, 8, width - 8);
  const track = (height, ...parts) => chart(width, height, item.evidence.map(([clue, start, end]) =>
    make("rect", { x: x(start), width: Math.max(2, x(end) - x(start)), height, fill: clueColour(clue), opacity: 0.25 })), parts);
  const curves = item.curves.map(([name, firstS, lastS, packed]) => {
    const height = name === "relevance" ? 76 : 44;
    const [timeS, y] = [scale(0, atob(packed).length - 1, firstS, lastS), scale(0, 255, height - 3, 16)];
    const points = Array.from(atob(packed), (byte, at) => [x(timeS(at)).toFixed(1), y(byte.charCodeAt(0)).toFixed(1)]);
    return track(height, stroke(points, { colour: name === "relevance" ? INK : MUTED }, 0.9), text(0, 8, "start", name));
  });
  const picks = lanes.map(({ name, picks, hitRate }) => [
    make("div", { class: "lane" }, make("b", {}, breakable(name)), ` hit rate ${fixed(hitRate, 2)}`),
    track(20, line(0, 10, width, 10, RULE), picks.map((timeS) => {
      const colour = clueColour(clueAt(item, timeS));
      const look = colour ? { class: "hit", r: 5.5, fill: colour, stroke: "white" } : { r: 3.2, fill: "white", stroke: "#667085" };
      return make("circle", { cx: x(timeS), cy: 10, ...look });
    })),
  ]);
  const marks = ticks(fromS, toS, [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600], width / 70);
  const axis = chart(width, 38, line(0, 0, width, 0, MUTED), text(width / 2, 30, "middle", "time in the video, minutes:seconds"),
    marks.map((timeS) => [
      line(x(timeS), 0, x(timeS), 4, MUTED),
      text(x(timeS), 13, x(timeS) < 20 ? "start" : x(timeS) > width - 20 ? "end" : "middle", clock(timeS)),
    ]));
  return make("div", { class: "timeline" }, curves, picks, axis);
}

function frameStrip(item, { name, picks, shown }) {
  const frames = new Map(data.examples.frames[item.video]);
  const figures = shown.map((timeS) => {
    const clue = clueAt(item, timeS);
    const picture = make("img", {
      src: `data:image/webp;base64,${frames.get(timeS)}`, alt: `Frame at ${clock(timeS)}`,
      style: clue == null ? null : `border-color: ${clueColour(clue)}`,
    });
    return make("figure", {}, picture, clock(timeS), clue != null && make("b", {}, ` clue ${clue + 1}`));
  });
  const part = shown.length < picks.length && ` ${shown.length} of ${picks.length} picks`;
  return figures.length > 0 && [make("div", { class: "lane" }, make("b", {}, breakable(name)), part), make("div", { class: "strip" }, figures)];
}

function card(width, position, item, lanes) {
  const choices = stretches(item, lanes);
  const isMine = (entry) => entry.startsWith(`${position}:`);
  const asked = Number(state.zoom.find(isMine)?.split(":")[1]);
  const chosen = choices[asked] ? asked : 0;
  const zoom = (at) => change({ zoom: [...state.zoom.filter((entry) => !isMine(entry)), `${position}:${at}`] });
  const times = () => lanes.map(({ name, picks }) =>
    make("div", { class: "lane" }, make("b", {}, breakable(name)), " ", picks.map((timeS) => clock(timeS, 1)).join(", ")));
  return make("div", { class: "item" },
    item.question && make("p", {}, item.question),
    make("div", { class: "controls" }, make("small", {}, [item.regime, item.id].filter(Boolean).join(" · ")),
      menu("Zoom to", `zoom ${position}`, choices.map(([name]) => name), chosen, zoom)),
    timeline(width - 26, item, lanes, choices[chosen]),
    lanes.map((lane) => frameStrip(item, lane)),
    lanes.some((lane) => lane.picks.length && !lane.shown.length) && nothing(item.video == null
      ? "No frames: this item has neither a video here nor a plan to draw them from."
      : "Some frames are left out to keep the page small. temprel show draws them, given this item's id."),
    disclosure("Times of the picks", `picks ${position}`, times));
}

function itemsWhereAhead(width, winner, loser) {
  const items = new Map(data.examples.items);
  const runOf = (name) => data.examples.runs.findIndex((run) => run[0] === name && run[1] === state.k);
  const laneOf = (item, name) => ({ name, ...item.lanes.find((lane) => lane.run === runOf(name)) });
  const lists = data.examples.pairs.filter(([a, b, regime]) =>
    a === runOf(winner) && b === runOf(loser) && (state.regime === data.regimes[0] || regime === state.regime));
  // Over all regimes, each contributes its widest gap; otherwise one regime would fill the list.
  const cards = lists.flatMap(([, , , positions]) => positions.slice(0, lists.length > 1 ? 1 : undefined))
    .map((position) => [position, items.get(position)])
    .map(([position, item]) => [position, item, [laneOf(item, winner), laneOf(item, loser)]])
    .sort(([, , a], [, , b]) => b[0].hitRate - b[1].hitRate - a[0].hitRate + a[1].hitRate)
    .slice(0, 3)
    .map((parts) => card(width, ...parts));
  const reason = lists.length ? "On no item." : "This pair is left out to keep the page small. A report of only these two has it.";
  return [make("h3", {}, breakable(winner), " finds more than ", breakable(loser)), cards.length ? cards : nothing(reason)];
}

function examples(width) {
  if (!data.examples) return nothing("Single items need the data: give --data to temprel merge, or data to write_report.");
  const others = view().rows.filter((row) => row.frames > 0 && row.name !== baseline()).map((row) => row.name);
  if (!others.length) return nothing("There is no other selector to compare.");
  const chosen = Math.max(0, others.indexOf(state.other));
  return [
    make("div", { class: "controls" }, menu("Compare the baseline with", "other", others, chosen)),
    itemsWhereAhead(width, others[chosen], baseline()), itemsWhereAhead(width, baseline(), others[chosen]),
  ];
}
