// The trace as a sequence diagram, with a lane for each processor.
const steps = data.steps.map(([index, step]) => ({partners: [], ...step, index}));
const actors = new Set(steps.flatMap(step => [step.processor, ...step.partners]));
const lanes = new Map([...actors].map((name, lane) => [name, lane]));
const waits = data.waits.filter(wait => actors.has(wait.processor)).map(wait =>
  ({...wait, changes: [], action: `waits ${wait.waits}`, partners: wait.waits_for, isWait: true}));
const rows = [...steps, ...waits];
const isInLoop = row => data.loopStart !== null && row.index >= data.loopStart;

function drawRow(row, position) {
  const at = lanes.get(row.processor);
  const arrows = row.partners.map(name => lanes.get(name) ?? at).filter(to => to !== at).map(to => html("div", {
    class: `arrow ${to > at ? "right" : "left"}`,
    style: `--from: ${Math.min(at, to)}; --span: ${Math.abs(at - to)}`,
  }));
  const isFault = row.isWait || (data.verdict === "violated" && data.loopStart === null && position === rows.length - 1);
  return html("div", {class: isFault ? "row fault" : "row"},
    html("div", {class: "card", style: `--at: ${at}`}, row.action, " ", html("small", {}, placeOf(row))),
    html("small", {}, row.isWait ? "" : `${row.index + 1}`), ...arrows);
}

function remarkBefore(row, last) {
  if (row.isWait) return last?.isWait ? "" : "These waits never end:";
  const skipped = row.index - (last?.index ?? -1) - 1;
  return skipped ? `${skipped} steps are left out.` : "";
}
const remark = text => html("div", {class: "gap"}, html("span", {}, text));

function showDetails(position) {
  const row = rows[position];
  const changes = row.changes.map(change =>
    html("tr", {}, ...[change.name, change.old, "→", change.new].map(cell => html("td", {}, cell))));
  byId("details").replaceChildren(
    html("h2", {}, row.isWait ? row.processor : `Step ${row.index + 1}: ${row.processor}`),
    html("p", {}, row.action), html("table", {}, ...changes), sourceTitle, sourcePane);
  showSource(row);
}

function drawDiagram() {
  const nodes = rows.map(drawRow);
  const width = Math.max(170, Math.min(320, (byId("drawing").clientWidth - 70) / lanes.size));
  const diagram = html("div", {class: "diagram", style: `--lanes: ${lanes.size}; --lane: ${Math.floor(width)}px`},
    html("div", {class: "lanes"}, ...[...actors].map(name => html("b", {title: name}, name))));
  const loop = html("div", {class: "loop"},
    remark(rows.some(isInLoop) ? "From here on, for ever:" : "From here on, nothing that the formula sees changes."));
  rows.forEach((row, position) => {
    const text = remarkBefore(row, rows[position - 1]);
    (isInLoop(row) ? loop : diagram).append(...(text ? [remark(text)] : []), nodes[position]);
  });
  byId("drawing").append(fill(diagram, {}, data.loopStart === null ? [] : [loop]));
  const anchors = rows.map((row, position) => row.isWait ? `wait-${position - steps.length + 1}` : `step-${row.index + 1}`);
  makeChoosable(nodes, anchors, rows.length - 1, showDetails);
}

setHeadline(data.headline, data.verdict,
  rows.length ? "Step with the arrow keys, Home and End, or click a step. Page Up, Page Down, [ and ] scroll the source." : "");
if (rows.length) {
  drawSummary();
  drawDiagram();
} else {
  byId("side").hidden = true;
  byId("drawing").append(textReport);
}
