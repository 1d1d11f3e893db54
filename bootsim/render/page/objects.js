// A card for each variable. Cards are filled in only while they are in sight, which keeps thousands quick.

const STATES = {
  garbage: "garbage",
  copied: "initial value",
  zeroed: "zeroed",
  written: "written",
  unconstructed: "not constructed",
  constructing: "being constructed",
  constructed: "constructed",
  destroying: "being destroyed",
  destroyed: "destroyed",
};
const MISUSES = {
  "use-before-construction": "used too early",
  "use-after-destruction": "used too late",
  "order-dependence": "in time by luck",
};

class Objects {
  constructor(seek, inspect) {
    this.seek = seek;
    this.index = 0;
    this.cards = new Map();
    this.inSight = new Set();
    this.objects = boot.variables.filter((variable) => variable.object);
    this.findings = new Map(); // the steps of those that name each variable
    steps.forEach((step, index) => {
      for (const name of step.subjects ?? []) this.findings.set(name, [...(this.findings.get(name) ?? []), index]);
    });
    const box = $("objects");
    const watcher = new IntersectionObserver((entries) => entries.forEach(this.sighted), {
      root: box,
      rootMargin: "50%",
    });
    for (const variable of boot.variables) {
      if (variable === boot.variables[this.objects.length]) {
        box.append(
          element("h4", "", this.objects.length ? "Other variables" : "No construction was seen. The variables:"),
        );
      }
      const card = element("div", "object");
      card.variable = variable;
      card.style.setProperty("--fields", this.fieldsOf(variable).length + this.hasMore(variable));
      card.onclick = () => inspect(variable.address, variable.size);
      this.cards.set(variable, card);
      box.append(card);
      watcher.observe(card);
    }
    if (!boot.variables.length) box.append(element("p", "quiet", "The image names no variables in RAM."));
    $("filter").oninput = () => {
      const text = $("filter").value.toLowerCase();
      for (const [variable, card] of this.cards) card.hidden = !variable.name.toLowerCase().includes(text);
    };
  }

  // Unnamed words of a plain variable would say no more than the bytes do.
  fieldsOf = (variable) => variable.fields.filter(([name]) => variable.object || !name.startsWith("+"));

  // The last few bytes may be no more than padding.
  hasMore = (variable) => this.fieldsOf(variable).length > 0 && variable.rest >= 4;

  sighted = ({ target, isIntersecting }) => {
    if (!isIntersecting) return this.inSight.delete(target);
    this.inSight.add(target);
    this.fill(target);
  };

  show(index) {
    this.index = index;
    const stateOf = (object) => inForce(object.states, index)[1];
    const counted = this.objects.some((object) => stateOf(object) === "destroyed") ? "destroyed" : "constructed";
    const done = this.objects.filter((object) => stateOf(object) === counted).length;
    $("tally").textContent = this.objects.length
      ? `${grouped(done)} of ${grouped(this.objects.length)} ${counted}`
      : "";
    this.inSight.forEach((card) => this.fill(card));
    const { focus, kind } = steps[index];
    const isSweep = kind === "copy" || kind === "zero";
    const underWay = this.objects.findLast((object) => ["constructing", "destroying"].includes(stateOf(object)));
    this.select(focus && !isSweep ? variableAt(focus[0]) : underWay);
    if (!index || isSweep) $("objects").scrollTop = 0;
  }

  select(variable) {
    this.selected?.classList.remove("selected");
    this.selected = this.cards.get(variable);
    if (!this.selected) return;
    this.selected.classList.add("selected");
    this.fill(this.selected);
    reveal($("objects"), this.selected);
  }

  fill(card) {
    const { variable } = card;
    const state = inForce(variable.states, this.index)[1];
    const name = element("code", "name", variable.name);
    name.title = `${variable.name}\n${grouped(variable.size)} B at 0x${hex(variable.address, 8)}`;
    const type = element("span", "type quiet", variable.type || `${grouped(variable.size)} B`);
    card.dataset.state = state;
    card.replaceChildren(
      element("div", "head", name, type, element("span", `state ${state}`, element("i", ""), STATES[state])),
    );
    for (const [label, isVptr, values] of this.fieldsOf(variable)) {
      const [since, text] = inForce(values, this.index);
      const value = element("code", since && since === this.index ? "value changed" : "value", text);
      value.title = text;
      card.append(element("div", isVptr ? "field vptr" : "field", element("code", "quiet", label || "value"), value));
    }
    if (this.hasMore(variable)) card.append(element("div", "field quiet", `and ${grouped(variable.rest)} B more`));
    for (const index of (this.findings.get(variable.name) ?? []).filter((index) => index <= this.index)) {
      const { severity, rule, at } = steps[index];
      const badge = element(
        "button",
        `badge ${severity}`,
        `${MARKS[severity]} ${MISUSES[rule] ?? rule}, at instruction ${grouped(at)}`,
      );
      badge.onclick = () => this.seek(index);
      card.append(badge);
    }
  }
}
