// The flame chart. Places on it run from 0 to 1, and the view is the part of that range on show.

class Timeline {
  static STEPS_IN_VIEW = 60;

  constructor(seek) {
    this.toScale = false;
    this.index = 0;
    this.left = 0;
    this.width = this.usualWidth();
    const chart = $("chart");
    chart.style.setProperty(
      "--rows",
      boot.spans.reduce((most, span) => Math.max(most, span[4] + 1), 2),
    );
    const scrub = (event) => {
      const box = chart.getBoundingClientRect();
      const place = this.left + this.width * clamp((event.clientX - box.left) / box.width, 0, 1);
      seek(this.stepNear(place));
    };
    chart.onpointerdown = (event) => {
      chart.setPointerCapture(event.pointerId);
      scrub(event);
    };
    chart.onpointermove = (event) => chart.hasPointerCapture(event.pointerId) && scrub(event);
    steps.forEach((step, index) => {
      if (step.severity) $("track-marks").append(this.placed(element("i", step.severity), index / lastStep));
    });
    new ResizeObserver(() => this.draw()).observe(chart);
  }

  usualWidth() {
    return this.toScale ? 1 : Math.min(Timeline.STEPS_IN_VIEW / lastStep, 1);
  }

  placeOfStep(index) {
    return this.toScale ? steps[index].at / (boot.instructions || 1) : index / lastStep;
  }

  placeOfTime(at) {
    if (at >= boot.instructions) return 1;
    if (this.toScale) return at / boot.instructions;
    const index = lastUpTo(steps, at, (step) => step.at);
    return (index + (at - steps[index].at) / (steps[index + 1].at - steps[index].at)) / lastStep;
  }

  // A phase or an initializer reaches on to the next step, which leaves room for its name.
  placeOfEnd(end, kind) {
    const place = this.placeOfTime(end);
    return this.toScale || kind === "call" ? place : Math.ceil(place * lastStep - 1e-6) / lastStep;
  }

  stepNear(place) {
    if (!this.toScale) return Math.round(place * lastStep);
    const before = lastUpTo(steps, place * boot.instructions, (step) => step.at);
    const after = Math.min(before + 1, lastStep);
    return place - this.placeOfStep(before) <= this.placeOfStep(after) - place ? before : after;
  }

  inView = (place) => (place - this.left) / this.width;

  placed(node, fraction) {
    node.style.left = `${100 * fraction}%`;
    return node;
  }

  setScale(toScale) {
    this.toScale = toScale;
    $("scale").ariaPressed = toScale;
    this.look(this.usualWidth());
  }

  zoom(factor) {
    this.look(clamp(this.width / factor, Math.min(8 / (this.toScale ? boot.instructions : lastStep), 1), 1));
  }

  look(width) {
    this.width = width;
    this.left = clamp(this.placeOfStep(this.index) - width / 2, 0, 1 - width);
    this.draw();
  }

  show(index) {
    this.index = index;
    const fraction = this.inView(this.placeOfStep(index));
    if (fraction < 0 || fraction > 1) this.look(this.width);
    else this.drawPlayhead();
  }

  drawPlayhead() {
    const fraction = this.inView(this.placeOfStep(this.index));
    this.placed($("playhead"), fraction);
    this.placed($("future"), fraction);
  }

  draw() {
    const pixel = 1 / $("chart").clientWidth;
    const bars = document.createDocumentFragment();
    const filled = []; // how far each row is drawn; slivers beneath that are skipped
    for (const [name, kind, start, end, depth] of boot.spans) {
      const from = Math.max(this.inView(this.placeOfTime(start)), 0);
      const to = Math.min(this.inView(this.placeOfEnd(end, kind)), 1);
      if (to <= from || to < (filled[depth] ?? 0)) continue;
      filled[depth] = Math.max(to, from + 3 * pixel);
      const bar = element("div", `span ${kind}`, to - from > 24 * pixel ? boot.names[name] : "");
      bar.title = `${boot.names[name]}\n${grouped(end - start)} instructions from ${grouped(start)}`;
      bar.style.cssText = `width:${100 * (to - from)}%;--depth:${depth}`;
      bars.append(this.placed(bar, from));
    }
    $("spans").replaceChildren(bars);
    this.drawTicks(pixel);
    this.drawPlayhead();
    $("zoom-out").disabled = this.width >= 1;
  }

  drawTicks(pixel) {
    const ticks = document.createDocumentFragment();
    let previous = -1;
    steps.forEach((step, index) => {
      const fraction = this.inView(this.placeOfStep(index));
      const tone = toneOf(step);
      if (fraction < 0 || fraction > 1.000001 || (!tone && fraction - previous < 4 * pixel)) return;
      previous = fraction;
      const tick = tone ? element("b", `flag ${tone}`, MARKS[tone]) : element("i", step.chapter ? "chapter" : "");
      tick.title = step.title;
      ticks.append(this.placed(tick, fraction));
    });
    $("ticks").replaceChildren(ticks);
  }
}
