const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Children that are strings become text, never markup.
function fill(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function canvas(width, height) {
  const head = svg("marker",
    {id: "head", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 10, markerHeight: 10, markerUnits: "userSpaceOnUse", orient: "auto"},
    svg("path", {d: "M0 0L10 5L0 10z"}));
  return svg("svg", {viewBox: `0 0 ${width} ${height}`, width}, head);
}

// An arrow between two points that bends to its left, and stops `margin` short of both.
function curve(from, to, bend, margin, className) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const middle = {x: from.x + dx / 2 + dy / length * bend, y: from.y + dy / 2 - dx / length * bend};
  const near = end => {
    const part = margin / Math.hypot(middle.x - end.x, middle.y - end.y);
    return `${end.x + (middle.x - end.x) * part} ${end.y + (middle.y - end.y) * part}`;
  };
  const loop = `M${from.x + margin} ${from.y - 6}c34 -22 34 34 0 12`;
  const d = length ? `M${near(from)}Q${middle.x} ${middle.y} ${near(to)}` : loop;
  return svg("path", {d, class: `edge ${className}`, "marker-end": "url(#head)"});
}

// Lets clicks and keys choose one of the nodes, and calls `show` with its index.
function makeChoosable(nodes, first, show) {
  let chosen = first;
  const choose = index => {
    chosen = Math.max(0, Math.min(nodes.length - 1, index));
    document.querySelectorAll(".current").forEach(node => node.classList.remove("current"));
    nodes[chosen].classList.add("current");
    nodes[chosen].firstElementChild.scrollIntoView({block: "nearest", inline: "nearest"});
    show(chosen);
  };
  const moves = {ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1, End: Infinity, Home: -Infinity};
  document.addEventListener("keydown", event => {
    if (event.key in moves && !(event.altKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      choose(chosen + moves[event.key]);
    }
  });
  nodes.forEach((node, index) => node.addEventListener("click", () => choose(index)));
  choose(first);
}

function setHeadline(text, className, hint) {
  document.title = byId("headline").textContent = text;
  byId("headline").className = className;
  byId("hint").textContent = hint;
}
