// The pane with the lines around one place.
const placeOf = ({file, line}) => `${file.split(/[\\/]/).pop()}:${line}`;
const sourceTitle = html("h2");
const sourcePane = html("div", {class: "source", tabindex: 0, role: "region", "aria-label": "Source"});

function showSource({file, line}) {
  const lines = data.files[file] ?? {};
  let first = line;
  while (first - 1 in lines) first--;
  const quoted = [];
  for (let number = first; number in lines; number++) {
    quoted.push(html("div", {class: number === line ? "current" : ""}, html("small", {}, `${number}`), lines[number]));
  }
  sourceTitle.textContent = `${file}:${line}`;
  sourcePane.replaceChildren(...quoted);
  sourcePane.hidden = !quoted.length;
  sourcePane.scrollTo(0, (quoted[line - first]?.offsetTop ?? 0) - sourcePane.clientHeight / 2);
}

const linkToSource = (text, place) => button(text, () => {
  showSource(place);
  sourcePane.scrollIntoView({block: "nearest"});
});

onKey(key => {
  const [across, down] = {PageDown: [0, 1], PageUp: [0, -1], "]": [1, 0], "[": [-1, 0]}[key] ?? [];
  if (down === undefined || !sourcePane.isConnected) return false;
  sourcePane.scrollBy(across * sourcePane.clientWidth / 2, down * sourcePane.clientHeight / 2);
  return true;
});
