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
  if (step.place) return { file: boot.files[step.place[0]], line: step.place[1] };
  const known = frames.filter((place) => place.file && place.line);
  const own = known.filter((place) => !place.file.library);
  return own.find((place) => place.line in place.file.lines) ?? own[0] ?? known[0];
}

const placeName = (place) => (place?.file && place.line ? `${baseName(place.file.path)}:${place.line}` : "");

// Both of these give rows of [what goes in the gutter, the text's nodes, whether it is the current one].
function sourceRows({ file, line }) {
  const rows = [];
  let first = line;
  while (first - 1 in file.lines && line - first < 20) first--;
  for (let number = first; number in file.lines && number <= line + 20; number++) {
    rows.push([number, highlighted(file.lines[number]), number === line]);
  }
  return rows;
}

function instructionRows(pc) {
  const end = (index) => boot.code[index][0] + boot.code[index][1];
  const here = lastUpTo(boot.code, pc, ([address]) => address);
  if (here < 0 || !(pc < end(here))) return [];
  let [first, last] = [here, here];
  while (first > Math.max(here - 8, 0) && end(first - 1) === boot.code[first][0]) first--;
  while (last < here + 8 && end(last) === boot.code[last + 1]?.[0]) last++;
  return boot.code
    .slice(first, last + 1)
    .map(([address, , text], index) => [hex(address, 8), [text], first + index === here]);
}

// The step's own place may be stood in for by its instructions; a frame further out may not.
function showSource(step, place, isOwn) {
  const hasSource = Boolean(placeName(place)) && place.line in place.file.lines;
  const rows = hasSource ? sourceRows(place) : isOwn ? instructionRows(step.pc ?? -1) : [];
  const listing = element("div", hasSource ? "listing" : "listing instructions");
  for (const [gutter, text, isCurrent] of rows) {
    const kind = isCurrent ? `line current ${toneOf(step)}` : "line";
    listing.append(element("div", kind, element("span", "gutter", gutter), element("code", "", ...text)));
    if (isCurrent && isOwn && step.severity && step.note)
      listing.append(element("div", `remark ${step.severity}`, step.note));
  }
  $("file").textContent = placeName(place);
  $("file").title = place?.file?.path ?? "";
  $("no-source").hidden = hasSource;
  $("no-source").textContent = placeName(place)
    ? "That file was not found. Name its folder with --source-dir."
    : step.stack === null
      ? "No place in the code is known for this step."
      : "The image has no line information here.";
  $("source").replaceChildren(listing);
  if (rows.length) reveal($("source"), listing.querySelector(".current"), true);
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
    $("console").textContent = printed
      .slice(-200)
      .map((output) => output[1])
      .join("")
      .trimEnd();
    $("console").scrollTop = $("console").scrollHeight;
  }
}
