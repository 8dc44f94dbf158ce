// The findings, with stacks that lead to the source.
function drawStack(title, frames) {
  const links = frames.map(frame => html("li", {}, linkToSource(`${frame.function} (${placeOf(frame)})`, frame)));
  return frames.length ? [...(title ? [html("p", {}, title)] : []), html("ul", {class: "stack"}, ...links)] : [];
}

function drawParticipant(party) {
  const locks = party.locks.length ? `; it holds ${party.locks.join(", ")}` : "";
  return html("li", {},
    html("b", {}, party.processor), ` ${party.action}${locks}`,
    ...party.values.map(({name, value}) => html("p", {}, html("code", {}, name), ` is ${value}`)),
    ...drawStack("", party.stack));
}

function drawFinding(finding) {
  return html("section", {class: "finding"},
    html("h2", {}, finding.message[0].toUpperCase() + finding.message.slice(1)),
    html("ol", {}, ...finding.participants.map(drawParticipant)),
    ...drawStack("The block was allocated in", finding.object?.allocated_at ?? []),
    ...drawStack("It was freed in", finding.object?.freed_at ?? []),
    html("small", {}, `Fingerprint ${finding.fingerprint}`));
}

function drawSummary() {
  byId("summary").append(...drawWaits(data.waits), ...data.findings.map(drawFinding), html("h2", {}, "The report"), textReport);
}
