// What all pages use: elements, and the choice of one step or state.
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

const textReport = html("pre", {id: "report", tabindex: 0}, data.text);

function button(text, action) {
  const node = html("button", {type: "button"}, text);
  node.addEventListener("click", action);
  return node;
}

function canvas(width, height) {
  const head = svg("marker",
    {id: "head", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto"},
    svg("path", {d: "M0 0L10 5L0 10z"}));
  return svg("svg", {viewBox: `0 0 ${width} ${height}`, width}, head);
}
const arrow = (d, className) => svg("path", {d, class: `edge ${className}`, "marker-end": "url(#head)"});

function onKey(handle) {
  document.addEventListener("keydown", event => {
    if (!(event.altKey || event.ctrlKey || event.metaKey) && handle(event.key)) event.preventDefault();
  });
}

// Lets clicks, keys and the address choose one of the nodes, whose names there are `anchors`.
// Calls `show` with its index, and returns a function that chooses.
function makeChoosable(nodes, anchors, first, show) {
  let chosen;
  const reveal = block => nodes[chosen].firstElementChild.scrollIntoView({block, inline: block});
  const choose = (index, block = "nearest") => {
    chosen = Math.max(0, Math.min(nodes.length - 1, index));
    byId("drawing").querySelectorAll(".current").forEach(node => node.classList.remove("current"));
    nodes[chosen].classList.add("current");
    history.replaceState(null, "", `#${anchors[chosen]}`);
    show(chosen);
    reveal(block);
  };
  const followAddress = () => {
    const named = anchors.indexOf(location.hash.slice(1));
    choose(named < 0 ? first : named, "center");
  };
  const moves = {ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1, End: Infinity, Home: -Infinity};
  onKey(key => key in moves && !document.activeElement.closest(".source, pre") && (choose(chosen + moves[key]), true));
  nodes.forEach((node, index) => node.addEventListener("click", () => choose(index)));
  history.scrollRestoration = "manual";
  addEventListener("hashchange", followAddress);
  new ResizeObserver(() => reveal("nearest")).observe(byId("drawing"));
  followAddress();
  return choose;
}

function setHeadline(text, className, hint) {
  document.title = byId("headline").textContent = text;
  byId("headline").className = className;
  byId("hint").textContent = hint;
}
