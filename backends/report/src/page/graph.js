// A graph of states, in rows by their distance from the start.
const [RADIUS, COLUMN, ROW, LABEL_LENGTH] = [15, 170, 130, 28];
const edges = data.edges.map(([from, label, to]) => ({from, label, to}));
const MEANINGS = {final: "final", deadlock: "a deadlock", failing: "a step from here fails"};

// States are numbered breadth first, so each lies in the row below the first that leads to it.
const depths = [0];
edges.forEach(({from, to}) => depths[to] ??= depths[from] + 1);
const levels = [];
depths.forEach((depth, state) => (levels[depth] ??= []).push(state));
const width = COLUMN * (Math.max(...levels.map(level => level.length)) + 3);
const points = [];
levels.forEach((level, depth) => level.forEach((state, position) =>
  points[state] = {x: width / 2 + COLUMN * (position - (level.length - 1) / 2), y: ROW * (depth + 0.5)}));

// An arrow that bends to its left, with its label `along` of the way.
function drawEdge({from: source, to: target, label}, bend, along) {
  const [from, to] = [points[source], points[target]];
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const middle = {x: from.x + dx / 2 + dy / length * bend, y: from.y + dy / 2 - dx / length * bend};
  const near = end => {
    const part = (RADIUS + 1) / Math.hypot(middle.x - end.x, middle.y - end.y);
    return `${end.x + (middle.x - end.x) * part} ${end.y + (middle.y - end.y) * part}`;
  };
  const onCurve = axis => (1 - along) ** 2 * from[axis] + 2 * along * (1 - along) * middle[axis] + along ** 2 * to[axis];
  const [path, place] = length
    ? [`M${near(from)}Q${middle.x} ${middle.y} ${near(to)}`, {x: onCurve("x"), y: onCurve("y")}]
    : [`M${from.x + RADIUS} ${from.y - 6}c34 -22 34 34 0 12`, {x: from.x + 60, y: from.y - 60 * (1 - along) + 12}];
  const short = label.length > LABEL_LENGTH ? `…${label.slice(1 - LABEL_LENGTH)}` : label;
  return svg("g", {class: "transition"}, svg("title", {}, label), arrow(path, ""), svg("text", {...place, class: "label"}, short));
}

const picture = canvas(width, ROW * levels.length);
const [repeats, siblings] = [new Map(), []];
for (const edge of edges) {
  const key = `${edge.from} ${edge.to}`;
  repeats.set(key, (repeats.get(key) ?? -1) + 1);
  siblings[edge.from] = (siblings[edge.from] ?? -1) + 1;
  const rise = depths[edge.from] - depths[edge.to];
  const bend = (rise < 0 ? 0 : Math.min(40 + 18 * rise, 2.5 * COLUMN)) + 30 * repeats.get(key);
  edge.node = drawEdge(edge, bend, 0.34 + 0.13 * (siblings[edge.from] % 4));
  edge.node.addEventListener("click", () => choose(edge.to));
  picture.append(edge.node);
}
const nodes = data.states.map((state, number) => svg("g", {},
  svg("circle", {cx: points[number].x, cy: points[number].y, r: RADIUS, class: `node ${state.class}`}),
  svg("text", points[number], `${number}`)));
byId("drawing").append(fill(picture, {}, nodes));

const leaving = number => edges.filter(edge => edge.from === number);
const listEdges = (title, all, end) => all.length ? [html("h2", {}, title), html("ol", {class: end},
  ...all.map(edge => html("li", {}, button(`${edge.label} (state ${edge[end]})`, () => choose(edge[end])))))] : [];

let shown;
function showState(number) {
  const state = data.states[shown = number];
  [nodes[number].firstElementChild, ...leaving(number).map(edge => edge.node)].forEach(node => node.classList.add("current"));
  picture.append(...leaving(number).map(edge => edge.node));
  byId("details").replaceChildren(
    html("h2", {}, `State ${number}${state.class && `: ${MEANINGS[state.class]}`}`),
    html("pre", {}, state.contents.join("\n")),
    ...listEdges("Steps from here", leaving(number), "to"),
    ...listEdges("Steps that lead here", edges.filter(edge => edge.to === number), "from"));
}

byId("summary").append(html("h2", {}, "The report"), textReport);
setHeadline(`${nodes.length} states, ${edges.length} transitions`, "",
  "Choose a state with the arrow keys or a click, and follow a step with a click or its number. " +
  "A thick ring is a final state, a red one a deadlock, and a filled one is about to fail.");
const choose = makeChoosable(nodes, nodes.map((_, number) => `state-${number}`), 0, showState);
onKey(key => {
  const edge = /^[1-9]$/.test(key) && leaving(shown)[key - 1];
  return edge && (choose(edge.to), true);
});
