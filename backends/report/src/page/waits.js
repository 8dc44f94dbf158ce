// Who waits for whom: a row for each, so that a cycle of any length reads from top to bottom.
const [WAIT_ROW, WAIT_MARGIN] = [34, 70];

// Each is followed by the first that it waits for.
function inChains(next) {
  const order = new Set();
  for (let name of next.keys()) {
    for (; name !== undefined && !order.has(name); name = next.get(name)?.[0]) order.add(name);
  }
  return [...new Set([...order, ...[...next.values()].flat()])];
}

function reaches(next, from, to) {
  const seen = new Set([from]);
  for (const name of seen) next.get(name)?.forEach(other => seen.add(other));
  return seen.has(to);
}

function drawWaits(waits) {
  const next = new Map(waits.map(wait => [wait.processor, wait.waits_for]));
  if (!waits.some(wait => wait.waits_for.length)) return [];
  const names = inChains(next);
  const middle = name => WAIT_ROW * (names.indexOf(name) + 0.5);
  const picture = fill(canvas(WAIT_MARGIN + 30 + 8 * Math.max(...names.map(name => name.length)), WAIT_ROW * names.length),
    {class: "waits", role: "img", "aria-label": "Who waits for whom"}, []);
  for (const [from, others] of next) {
    for (const to of others) {
      const [start, end] = [middle(from), middle(to)];
      const side = WAIT_MARGIN - 20 - Math.min(44, Math.abs(end - start) / 6);
      const path = end - start === WAIT_ROW
        ? `M${WAIT_MARGIN} ${start + 5}V${end - 6}`
        : `M${WAIT_MARGIN - 5} ${start + 2}H${side}V${end - 2}H${WAIT_MARGIN - 6}`;
      picture.append(arrow(path, reaches(next, to, from) ? "cycle" : ""));
    }
  }
  for (const name of names) {
    picture.append(svg("circle", {cx: WAIT_MARGIN, cy: middle(name), r: 4, class: "node"}),
      svg("text", {x: WAIT_MARGIN + 12, y: middle(name)}, name));
  }
  return [html("h2", {}, "Who waits for whom"), picture];
}
