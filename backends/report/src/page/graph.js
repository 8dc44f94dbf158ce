const [RADIUS, COLUMN, ROW] = [15, 70, 80];
const edges = data.edges.map(([from, label, to]) => ({from, label, to}));

// States are numbered breadth first, so each lies in the row below the first that leads to it.
const depths = [0];
edges.forEach(({from, to}) => depths[to] ??= depths[from] + 1);
const levels = [];
depths.forEach((depth, state) => (levels[depth] ??= []).push(state));
const width = COLUMN * (Math.max(...levels.map(level => level.length)) + 3);
const points = [];
levels.forEach((level, depth) => level.forEach((state, position) =>
  points[state] = {x: width / 2 + COLUMN * (position - (level.length - 1) / 2), y: ROW * (depth + 0.5)}));

const picture = canvas(width, ROW * levels.length);
const repeats = new Map();
for (const edge of edges) {
  const key = `${edge.from} ${edge.to}`;
  repeats.set(key, (repeats.get(key) ?? -1) + 1);
  const rise = depths[edge.from] - depths[edge.to];
  const bend = (rise < 0 ? 0 : Math.min(40 + 18 * rise, 2.5 * COLUMN)) + 16 * repeats.get(key);
  edge.path = curve(points[edge.from], points[edge.to], bend, RADIUS + 1, "");
  picture.append(fill(edge.path, {}, [svg("title", {}, edge.label)]));
}
const nodes = data.states.map((className, state) => svg("g", {},
  svg("circle", {cx: points[state].x, cy: points[state].y, r: RADIUS, class: `node ${className}`}),
  svg("text", points[state], `${state}`)));
byId("drawing").append(fill(picture, {}, nodes));

setHeadline(`${nodes.length} states, ${edges.length} transitions`, "",
  "Choose a state with the arrow keys or a click. A thick ring is a final state, and a red one a deadlock.");
makeChoosable(nodes, 0, state => {
  const own = edges.filter(edge => edge.from === state);
  [nodes[state].firstElementChild, ...own.map(edge => edge.path)].forEach(node => node.classList.add("current"));
  byId("details").replaceChildren(
    html("h2", {}, `State ${state} ${data.states[state] && `(${data.states[state]})`}`),
    html("table", {}, ...own.map(edge => html("tr", {}, html("td", {}, `→\u00a0${edge.to}`), html("td", {}, edge.label)))));
});
