// Moves through the steps, by buttons, keys, links and the address bar.

const SYMBOLS = {
  reset: "\u21ba",
  copy: "\u21c9",
  zero: "0",
  initializer: "\u25b8",
  destructor: "~",
  main: "\u25b8",
  call: "\u21b3",
  write: "\u270e",
  use: "\u2192",
  constructed: "\u2714",
  print: "\u201c",
};
const MILLISECONDS_A_STEP = 1100;

let position = 0;
let player = 0;
let bookmarker = 0;
const timeline = new Timeline(seek);
const objects = new Objects(seek, inspect);
const ram = new Ram(inspect);

function show(index) {
  position = clamp(index, 0, lastStep);
  const step = steps[position];
  const tone = toneOf(step);
  $("caption").className = `card ${tone}`;
  $("symbol").textContent = MARKS[tone] ?? SYMBOLS[step.kind];
  $("title").textContent = $("title").title = step.title;
  $("note").textContent = $("note").title = step.note ?? "";
  $("rule").textContent = step.rule ? `${step.severity}[${step.rule}]` : "";
  $("clock").textContent = `instruction ${grouped(step.at)} of ${grouped(boot.instructions)}`;
  $("counter").textContent = `step ${grouped(position + 1)} / ${grouped(steps.length)}`;
  $("scrub").value = position;
  $("scrub").ariaValueText = step.title;
  $("scrub").style.setProperty("--done", `${(100 * position) / lastStep}%`);
  timeline.show(position);
  showCode(step);
  objects.show(position);
  ram.show(position);
}

function advanceTo(index) {
  show(index);
  clearTimeout(bookmarker); // browsers limit how often the address may change
  bookmarker = setTimeout(() => history.replaceState(null, "", `#step=${position + 1}`), 200);
}

function seek(index) {
  play(false);
  advanceTo(index);
}

function inspect(address, size) {
  ram.draw(address, size);
  objects.select(variableAt(address));
}

function play(on) {
  clearInterval(player);
  if (on && position === lastStep) advanceTo(0);
  player = on ? setInterval(playOneStep, MILLISECONDS_A_STEP) : 0;
  $("play").ariaPressed = on;
}

function playOneStep() {
  advanceTo(position + 1);
  if (position === lastStep || steps[position].severity === "error") play(false);
}

function seekWhere(direction, test) {
  let index = position + direction;
  while (steps[index] && !test(steps[index])) index += direction;
  seek(index);
}

function seekFinding() {
  const later = steps.findIndex((step, index) => step.severity && index > position);
  const index = later < 0 ? steps.findIndex((step) => step.severity) : later;
  if (index >= 0) seek(index);
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

// The button's id, the keys, and what they do.
const COMMANDS = [
  ["previous", ["ArrowLeft"], () => seek(position - 1)],
  ["next", ["ArrowRight"], () => seek(position + 1)],
  ["previous-chapter", ["Shift+ArrowLeft"], () => seekWhere(-1, (step) => step.chapter)],
  ["next-chapter", ["Shift+ArrowRight"], () => seekWhere(1, (step) => step.chapter)],
  ["play", [" "], () => play(!player)],
  ["zoom-in", ["+", "="], () => timeline.zoom(2)],
  ["zoom-out", ["-"], () => timeline.zoom(0.5)],
  ["scale", ["s", "S"], () => timeline.setScale(!timeline.toScale)],
  ["theme", ["t", "T"], switchTheme],
  ["help", ["?"], () => $("keys").showModal()],
  [null, ["Home"], () => seek(0)],
  [null, ["End"], () => seek(lastStep)],
  [null, ["f", "F"], seekFinding],
];

function listenToControls() {
  for (const [id, , action] of COMMANDS) if (id) $(id).onclick = action;
  $("scrub").max = lastStep;
  $("scrub").oninput = () => seek(Number($("scrub").value));
  addEventListener("keydown", (event) => {
    const isTaken = event.target === $("filter") || (event.key === " " && event.target.matches("button, summary"));
    if (isTaken || event.ctrlKey || event.altKey || event.metaKey || $("keys").open) return;
    const key = event.shiftKey && event.key.startsWith("Arrow") ? `Shift+${event.key}` : event.key;
    const command = COMMANDS.find(([, keys]) => keys.includes(key));
    if (!command) return;
    event.preventDefault();
    command[2]();
  });
}

function listenToReport() {
  $("report").onclick = (event) => {
    const link = event.target.closest("[data-step]");
    if (!link) return;
    event.preventDefault();
    seek(Number(link.dataset.step));
    scrollTo(0, 0);
  };
  const inOrder = [...document.querySelectorAll("#costs tbody tr")];
  $("sort")?.addEventListener("click", () => {
    const byCost = $("sort").ariaPressed !== "true";
    $("sort").ariaPressed = byCost;
    const rows = byCost ? [...inOrder].sort((one, other) => other.dataset.cost - one.dataset.cost) : inOrder;
    rows[0].parentNode.append(...rows);
  });
  const pickOut = (row) => {
    for (const arc of $("graph").querySelectorAll(".arc")) {
      arc.classList.toggle("faint", row !== undefined && arc.dataset.user !== row && arc.dataset.maker !== row);
    }
  };
  $("graph")?.addEventListener("pointerover", (event) => pickOut(event.target.closest("li")?.dataset.row));
  $("graph")?.addEventListener("pointerleave", () => pickOut());
}

// A link's step, or else the first thing that went wrong, or else reset.
function openingStep() {
  const linked = /^#step=(\d+)$/.exec(location.hash);
  const firsts = ["error", "warning"].map((severity) => steps.findIndex((step) => step.severity === severity));
  return linked ? linked[1] - 1 : (firsts.find((index) => index >= 0) ?? 0);
}

listenToControls();
listenToReport();
addEventListener("hashchange", () => location.hash.startsWith("#step=") && seek(openingStep()));
show(openingStep());
