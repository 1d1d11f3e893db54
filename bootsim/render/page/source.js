// The source line, the call stack and the console.

const KEYWORDS = `asm auto bool break case catch char class const constexpr constinit continue default delete do double
  else enum explicit extern false float for if inline int long namespace new nullptr operator override private protected
  public return short sizeof static struct switch template this throw true try typedef typename union unsigned using
  virtual void volatile while`.split(/\s+/);
const TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:[\s/*].*|$))/.source,
    /(?<string>"(?:\\.|[^"\\])*")/.source,
    `(?<keyword>\\b(?:${KEYWORDS.join("|")})\\b|^\\s*#\\s*\\w+)`,
    /(?<literal>\b\d[\w.']*)/.source,
  ].join("|"),
  "g",
);

function highlighted(text) {
  const pieces = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    pieces.push(text.slice(end, match.index), element("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...pieces, text.slice(end)];
}

function framesOf(step) {
  const frames = [];
  for (let number = step.stack; number !== null; number = boot.frames[number][3]) {
    const [name, file, line] = boot.frames[number];
    frames.push({ name: boot.names[name], file: boot.files[file], line });
  }
  return frames;
}

// The line that the step names or else, as in findings, the innermost of the user's own.
function placeToShow(step, frames) {
  const named = step.place ? [{ file: boot.files[step.place[0]], line: step.place[1] }] : [];
  const known = [...named, ...frames].filter((place) => place.file && place.line);
  const own = known.filter((place) => !place.file.library);
  return own.find((place) => place.line in place.file.lines) ?? own[0] ?? known[0];
}

const placeName = (place) => (place?.file && place.line ? `${baseName(place.file.path)}:${place.line}` : "");

function showSource(step, place, isMain) {
  $("file").textContent = placeName(place);
  $("file").title = place?.file?.path ?? "";
  if (!placeName(place) || !(place.line in place.file.lines)) {
    const why = placeName(place)
      ? `${baseName(place.file.path)} was not found when this page was made. Name its folder with --source-dir.`
      : "The image has no line information for this code.";
    $("source").replaceChildren(element("p", "quiet", why));
    return;
  }
  const lines = place.file.lines;
  let first = place.line;
  while (first - 1 in lines && place.line - first < 20) first--;
  const listing = element("div", "listing");
  let current;
  for (let number = first; number in lines && number <= place.line + 20; number++) {
    const row = element("div", "line", element("span", "gutter", number), element("code", "", ...highlighted(lines[number])));
    listing.append(row);
    if (number !== place.line) continue;
    current = row;
    row.className = `line current ${toneOf(step)}`;
    if (isMain && step.severity && step.note) listing.append(element("div", `remark ${step.severity}`, step.note));
  }
  $("source").replaceChildren(listing);
  reveal($("source"), current, true);
}

function showCode(step) {
  const frames = framesOf(step);
  const usual = placeToShow(step, frames);
  const isUsual = (frame) => Boolean(usual) && frame.file === usual.file && frame.line === usual.line;
  const rows = frames.map((frame) => {
    const row = element("button", "frame", element("code", "", frame.name), element("span", "quiet", placeName(frame)));
    row.title = frame.name;
    row.ariaCurrent = frame === frames.find(isUsual);
    row.onclick = () => {
      for (const other of rows) other.ariaCurrent = other === row;
      showSource(step, frame, isUsual(frame));
    };
    return row;
  });
  $("stack").replaceChildren(...rows);
  showSource(step, usual, true);
  if ($("console")) {
    const printed = boot.console.slice(0, lastUpTo(boot.console, step.at, (output) => output[0]) + 1);
    $("console").textContent = printed.slice(-200).map((output) => output[1]).join("").trimEnd();
    $("console").scrollTop = $("console").scrollHeight;
  }
}
