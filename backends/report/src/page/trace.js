const steps = data.steps.map(([index, step]) => ({...step, index}));
const waits = data.waits.map(wait => ({
  ...wait,
  changes: [],
  action: `waits ${wait.waits}` + (wait.held_by.length ? `, held by ${wait.held_by.join(", ")}` : ""),
  isWait: true,
}));
const rows = [...steps, ...waits];
const wordsOf = text => text.split(/[\s,.()]+/);
// In the order in which the trace first speaks of them.
const actors = new Set(rows.map(row => row.processor));
const lanes = [...new Set(rows.flatMap(row => [row.processor, ...wordsOf(row.action)]))].filter(name => actors.has(name));
const place = row => `${row.file.split(/[\\/]/).pop()}:${row.line}`;

// The other lanes that a row speaks of.
function partners(row) {
  const words = new Set(row.held_by?.length ? row.held_by : wordsOf(row.action));
  return lanes.filter(lane => lane !== row.processor && words.has(lane));
}

function drawRow(row, position) {
  const at = lanes.indexOf(row.processor);
  const arrows = partners(row).map(lane => lanes.indexOf(lane)).map(to => html("div", {
    class: `arrow ${to > at ? "right" : "left"}`,
    style: `--from: ${Math.min(at, to)}; --span: ${Math.abs(at - to)}`,
  }));
  const isFault = row.isWait || (data.verdict === "violated" && data.loopStart === null && position === rows.length - 1);
  return html("div", {class: isFault ? "row fault" : "row"},
    html("div", {class: "card", style: `--at: ${at}`}, row.action, " ", html("small", {}, place(row))),
    html("small", {}, row.isWait ? "" : `${row.index + 1}`), ...arrows);
}

function remarkBefore(row, last) {
  if (row.isWait) return last?.isWait ? "" : "These waits never end:";
  const skipped = row.index - (last?.index ?? -1) - 1;
  const loops = data.loopStart !== null && data.loopStart <= row.index && data.loopStart >= row.index - skipped;
  return (skipped ? `${skipped} steps are left out. ` : "") + (loops ? "From here on, for ever:" : "");
}

function drawWaits() {
  const next = new Map(waits.map(wait => [wait.processor, partners(wait)]));
  const reaches = (from, to, seen = new Set()) =>
    from === to || (!seen.has(from) && seen.add(from) && (next.get(from) ?? []).some(it => reaches(it, to, seen)));
  const names = [...new Set([...next].flat(2))];
  const radius = Math.max(70, names.length * 15);
  const [width, height] = [2 * radius * 1.5 + 150, 2 * radius + 36];
  const point = name => {
    const angle = 2 * Math.PI * names.indexOf(name) / names.length;
    return {x: width / 2 + 1.5 * radius * Math.sin(angle), y: height / 2 - radius * Math.cos(angle)};
  };
  const picture = fill(canvas(width, height), {style: "max-width: 100%"}, []);
  for (const [from, others] of next) {
    picture.append(...others.map(to => curve(point(from), point(to), 26, 36, reaches(to, from) ? "cycle" : "")));
  }
  picture.append(...names.map(name => svg("text", {...point(name), class: "label"}, name)));
  return [html("h2", {}, "Who waits for whom"), picture];
}

function showDetails(position) {
  const row = rows[position];
  const lines = Object.entries(data.files[row.file] ?? {}).filter(([number]) => Math.abs(number - row.line) <= 7);
  const quoted = lines.map(([number, text]) =>
    html("div", {class: +number === row.line ? "current" : ""}, html("small", {}, number), text));
  const changes = row.changes.map(change =>
    html("tr", {}, ...[change.name, change.old, "→", change.new].map(cell => html("td", {}, cell))));
  byId("details").replaceChildren(
    html("h2", {}, row.isWait ? row.processor : `Step ${row.index + 1}: ${row.processor}`),
    html("p", {}, row.action),
    ...(changes.length ? [html("table", {}, ...changes)] : []),
    html("h2", {}, `${row.file}:${row.line}`),
    ...(quoted.length ? [html("div", {class: "source"}, ...quoted)] : []),
    ...waitsPicture);
}

const waitsPicture = waits.some(wait => partners(wait).length) ? drawWaits() : [];
setHeadline(data.headline, data.verdict, rows.length ? "Step with the arrow keys, Home and End, or click a step." : "");
if (rows.length) {
  const nodes = rows.map(drawRow);
  const width = Math.max(170, Math.min(320, (innerWidth * 0.6 - 90) / lanes.length));
  const diagram = html("div", {class: "diagram", style: `--lanes: ${lanes.length}; --lane: ${Math.floor(width)}px`},
    html("div", {class: "lanes"}, ...lanes.map(lane => html("b", {title: lane}, lane))));
  rows.forEach((row, position) => {
    const remark = remarkBefore(row, rows[position - 1]);
    diagram.append(...(remark ? [html("div", {class: "gap"}, remark)] : []), nodes[position]);
  });
  byId("drawing").append(diagram);
  makeChoosable(nodes, rows.length - 1, showDetails);
} else {
  byId("drawing").append(html("pre", {}, data.text));
}
