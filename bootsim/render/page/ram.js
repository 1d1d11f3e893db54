// Static RAM: a map of all of it, and the bytes around the action.

const ORIGINS = ["garbage", "copied", "zeroed", "written"];
const VERDICTS = { verified: `${MARKS.reached} verified`, unverified: "unverified", wrong: `${MARKS.error} wrong` };
const decoded = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

class Ram {
  static CELLS = 330; // about as many as the map has room for
  static ROW = 8;

  constructor(inspect) {
    this.areas = boot.areas.map(([name, address, contents, origin, verdict]) => {
      const atReset = decoded(contents);
      const size = atReset.length;
      const [bytes, origins] = [new Uint8Array(size), new Uint8Array(size)];
      return { name, address, size, atReset, origin, verdict, bytes, origins };
    });
    this.changes = steps.map((step) => (step.changes ?? []).map(([at, data, origin]) => [at, decoded(data), origin]));
    this.index = Infinity;
    const total = this.areas.reduce((sum, area) => sum + area.size, 0);
    this.grain = 2 ** Math.max(Math.ceil(Math.log2(total / Ram.CELLS)), 0);
    $("grain").textContent = total ? `${grouped(this.grain)} B a cell` : "";
    $("areas").style.setProperty("--columns", total / this.grain <= 144 && this.areas.length <= 2 ? 24 : 32);
    $("areas").append(...this.areas.map((area) => this.build(area, inspect)));
    if (!total) $("areas").append(element("p", "quiet", "The image has no sections in RAM."));
    new ResizeObserver(() => this.draw(...this.drawn)).observe($("bytes"));
  }

  build(area, inspect) {
    area.cells = Array.from({ length: Math.ceil(area.size / this.grain) }, (_, number) => {
      const address = area.address + number * this.grain;
      const cell = element("i", "cell");
      cell.title = `0x${hex(address, 8)} ${variableAt(address)?.name ?? ""}`;
      cell.onclick = () => inspect(address, Math.min(this.grain, area.address + area.size - address));
      return cell;
    });
    area.status = element("span", "status");
    const extent = element("span", "quiet", `${grouped(area.size)} B at 0x${hex(area.address, 8)}`);
    const head = element("div", "head", element("code", "name", area.name), extent, area.status);
    return element("div", "area", head, element("div", "cells", ...area.cells));
  }

  areaAt = (address) => this.areas.findLast((area) => area.address <= address && address < area.address + area.size);

  // Changes cannot be undone, so going back starts again from reset.
  playTo(index) {
    if (index < this.index) {
      for (const area of this.areas) {
        area.bytes.set(area.atReset);
        area.origins.fill(area.origin);
      }
      this.index = -1;
    }
    while (this.index < index) {
      for (const [address, data, origin] of this.changes[++this.index]) {
        const area = this.areaAt(address);
        const offset = address - area.address;
        area.bytes.set(data.subarray(0, area.size - offset), offset);
        area.origins.fill(origin, offset, offset + data.length);
      }
    }
  }

  show(index) {
    this.playTo(index);
    const latest = steps.findLast((step, number) => number <= index && step.focus);
    this.draw(latest?.focus[0] ?? this.areas[0]?.address, steps[index].focus?.[1] ?? 0, steps[index].severity);
  }

  draw(address, size, severity = "") {
    this.drawn = [address, size, severity];
    const isFocus = (start, length) => size > 0 && start < address + size && address < start + length;
    $("ram").classList.toggle("wide", size > Math.max(32, this.grain));
    $("ram").dataset.severity = severity;
    for (const area of this.areas) {
      let garbage = 0;
      area.cells.forEach((cell, number) => {
        const origins = area.origins.subarray(number * this.grain, (number + 1) * this.grain);
        for (const origin of origins) garbage += origin === 0;
        const origin = [0, 3, 1, 2].find((candidate) => origins.includes(candidate)); // the most telling first
        const focus = isFocus(area.address + number * this.grain, origins.length) ? " focus" : "";
        cell.className = `cell ${ORIGINS[origin]}${focus}`;
      });
      const verdict = area.verdict && area.verdict[0] <= steps[this.index].at ? area.verdict[1] : "";
      area.status.textContent =
        garbage && verdict !== "verified" ? `${grouped(garbage)} B garbage` : (VERDICTS[verdict] ?? "");
      area.status.className = `status ${verdict || "garbage"}`;
    }
    if (this.areas.length) this.drawBytes(address, isFocus);
  }

  drawBytes(address, isFocus) {
    const rowOf = (at) => at - (at % Ram.ROW);
    const count = Math.max(
      Math.floor($("bytes").clientHeight / (parseFloat(getComputedStyle($("bytes")).lineHeight) + 1) - 0.5),
      1,
    );
    const last = this.areas.at(-1);
    const latest = rowOf(last.address + last.size - 1) - Ram.ROW * (count - 1);
    const first = Math.max(Math.min(rowOf(address) - (count >> 1) * Ram.ROW, latest), rowOf(this.areas[0].address));
    const isNew = (at) => this.changes[this.index].some(([start, data]) => start <= at && at < start + data.length);
    const rows = Array.from({ length: count }, (_, number) => {
      const start = first + number * Ram.ROW;
      const owners = new Set();
      const bytes = Array.from({ length: Ram.ROW }, (_, column) => {
        const at = start + column;
        const area = this.areaAt(at);
        if (!area) return element("span", "byte");
        const owner = variableAt(at);
        if (owner) owners.add(owner);
        const offset = at - area.address;
        const marks = [isNew(at) && "changed", isFocus(at, 1) && "focus", owner?.address === at && "first"];
        return element(
          "span",
          `byte ${ORIGINS[area.origins[offset]]} ${marks.filter(Boolean).join(" ")}`,
          hex(area.bytes[offset], 2),
        );
      });
      const named = owners.has(variableAt(address)) && isFocus(start, Ram.ROW) ? [variableAt(address)] : [...owners];
      const names = element("span", "owners", named.map((owner) => owner.name).join(", "));
      names.title = [...owners].map((owner) => owner.name).join(", ");
      return element("div", "row", element("span", "quiet", hex(start, 8)), ...bytes, names);
    });
    $("bytes").replaceChildren(...rows);
  }
}
