// What all parts of the page share. Text from the image reaches the page only as text nodes.

const $ = (id) => document.getElementById(id);
const boot = JSON.parse($("data").textContent);
const steps = boot.steps;
const lastStep = steps.length - 1;
const MARKS = { error: "\u2716", warning: "\u25b2", note: "\u2139", ignored: "\u2013", reached: "\u2714" };

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const grouped = (number) => number.toLocaleString("en-US");
const hex = (number, digits) => number.toString(16).padStart(digits, "0");
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

// The index of the last item whose key is at most the limit, or -1.
function lastUpTo(items, limit, key) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// A series is a list of [step, value], each in force from its step on.
const inForce = (series, index) => series[lastUpTo(series, index, (entry) => entry[0])];

const byAddress = [...boot.variables].sort((one, other) => one.address - other.address);

function variableAt(address) {
  const found = byAddress[lastUpTo(byAddress, address, (variable) => variable.address)];
  return found && address < found.address + found.size ? found : undefined;
}

// How grave a step is: a finding's severity, how the run ended, or nothing.
const toneOf = (step) => step.severity ?? (step.kind === "stop" ? boot.ending : "");

// Unlike scrollIntoView, this leaves the page itself where it is.
function reveal(box, child, centre) {
  const top = child.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (centre || top < 0 || top + child.offsetHeight > box.clientHeight) {
    box.scrollTop += top - Math.max(box.clientHeight - child.offsetHeight, 0) / 2;
  }
}
