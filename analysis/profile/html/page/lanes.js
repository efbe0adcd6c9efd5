// One lane of the timeline: its spans, how they are drawn, and which one is under the pointer.
//
// A span is one operation or, where the run has too many, a group of neighbours. `busy` is the sum
// of their durations. In a memory lane, a span is a level of `bytes`.

const NARROWEST_BAR = 1.5;
const POINTER_REACH = 4;
const LABEL_FONT = "11px system-ui, sans-serif";

const themeColor = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Sizes the canvas to its box, clears it, and lets it be drawn in CSS pixels.
function prepareCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = LABEL_FONT;
  context.textBaseline = "middle";
  return { context, width, height };
}

function unpackSpans(numbers) {
  const spans = [];
  for (let at = 0; at < numbers.length; at += 6) {
    const [start, duration, busy, count, bytes, detail] = numbers.slice(at, at + 6);
    spans.push({ start, end: start + duration, busy, count, bytes, detail });
  }
  return spans;
}

class Lane {
  constructor(data, process, labels) {
    Object.assign(this, data, { process, labels, label: labels[data.label], spans: unpackSpans(data.spans) });
    const sum = (key) => this.spans.reduce((total, span) => total + span[key], 0);
    Object.assign(this, { count: sum("count"), busy: sum("busy"), bytes: sum("bytes") });
    this.peak = this.spans.reduce((most, span) => Math.max(most, span.bytes), 0);
  }

  get name() {
    if (this.kind === "mapping") return this.label.name;
    if (this.kind === "thread") return this.thread ? `thread ${this.thread}` : "other threads";
    return DIRECTIONS[this.kind] ?? this.kind;
  }

  get remark() {
    if (this.kind === "mapping") return this.label.place;
    if (this.kind === "memory") return `peak ${formatBytes(this.peak)}`;
    if (DIRECTIONS[this.kind]) return formatBytes(this.bytes);
    return formatTime(this.busy);
  }

  draw(canvas, view, chosen) {
    const surface = prepareCanvas(canvas);
    const x = (time) => Math.min(surface.width + 9, Math.max(-9, view.position(time) * surface.width));
    surface.context.fillStyle = themeColor("rule");
    for (const tick of view.ticks(surface.width).times) surface.context.fillRect(x(tick), 0, 0.5, surface.height);
    surface.context.fillStyle = surface.context.strokeStyle = themeColor(this.kind);
    const spans = this.spans.filter((span) => span.end >= view.start && span.start <= view.end);
    if (this.kind === "memory") this.drawCurve(surface, spans, x);
    else this.drawBars(surface, spans, x, (view.end - view.start) / surface.width);
    if (spans.includes(chosen)) this.outline(surface, x(chosen.start), x(chosen.end));
  }

  // A column shows the highest level that touches it, so that no peak is lost at any zoom.
  drawCurve({ context, width, height }, spans, x) {
    const levels = new Float64Array(width);
    for (const span of spans) {
      const last = Math.min(width - 1, Math.floor(x(span.end)));
      for (let column = Math.max(0, Math.floor(x(span.start))); column <= last; column++) {
        levels[column] = Math.max(levels[column], span.bytes);
      }
    }
    context.beginPath();
    context.moveTo(-1, height - 1);
    levels.forEach((level, column) => {
      const y = height - 1 - (level / (this.peak || 1)) * (height - 6);
      context.lineTo(column, y);
      context.lineTo(column + 1, y);
    });
    context.lineTo(width + 1, height - 1);
    context.stroke();
    context.globalAlpha = 0.22;
    context.fill();
  }

  // What is too narrow for a bar darkens its column by the share of it that it fills.
  drawBars(surface, spans, x, columnTime) {
    const { context, width, height } = surface;
    const filled = new Float32Array(width);
    for (const span of spans) {
      const [left, right] = [x(span.start), x(span.end)];
      if (right - left >= NARROWEST_BAR) this.drawBar(surface, span, left, right);
      else filled[Math.min(width - 1, Math.max(0, Math.floor(left)))] += (span.busy || 1) / columnTime;
    }
    filled.forEach((share, column) => {
      context.globalAlpha = Math.min(1, 0.3 + 0.7 * share);
      if (share) context.fillRect(column, 2, 1, height - 4);
    });
  }

  drawBar({ context, height }, span, left, right) {
    const room = right - left;
    context.globalAlpha = Math.min(1, 0.3 + (0.7 * span.busy) / (span.end - span.start));
    context.fillRect(left, 2, room - (room > 4 ? 0.75 : 0), height - 4);
    if (room < 40) return;
    const text = visible(this.caption(span));
    const fitting = Math.floor((text.length * (room - 20)) / context.measureText(text).width);
    context.save();
    context.globalAlpha = 1;
    context.fillStyle = "white";
    context.fillText(fitting < text.length ? `${text.slice(0, fitting)}…` : text, Math.max(left, 0) + 4, height / 2 + 0.5);
    context.restore();
  }

  outline({ context, height }, left, right) {
    context.globalAlpha = 1;
    context.strokeStyle = themeColor("ink");
    context.lineWidth = 2;
    context.strokeRect(left, 1, Math.max(2, right - left), height - 2);
  }

  caption(span) {
    if (this.kind === "memory") return `${span.count > 1 ? "up to " : ""}${formatBytes(span.bytes)} on the device`;
    const name = this.kind === "mapping" ? this.name : this.labels[span.detail].name;
    const [noun, many] = { thread: ["construct"], kernels: ["kernel"], mapping: ["mapping"] }[this.kind] ?? ["copy", "copies"];
    if (span.count === 1) return name || noun;
    return name ? `${formatCount(span.count)} × ${name}` : plural(span.count, noun, many);
  }

  // The lines of the span's tooltip.
  describe(span) {
    const length = span.end - span.start;
    const when = `from ${formatMoment(span.start, Math.max(1, length / 10))} for ${formatTime(length)}`;
    if (this.kind === "memory") return [this.caption(span), when];
    const rate = DIRECTIONS[this.kind] && span.busy ? ` at ${formatRate((span.bytes * 1e9) / span.busy)}` : "";
    return [
      this.caption(span),
      (this.kind === "mapping" ? this.label : this.labels[span.detail]).place,
      span.count > 1 ? `${when}; together they took ${formatTime(span.busy)}` : when,
      span.bytes ? formatBytes(span.bytes) + rate : "",
    ].filter(Boolean);
  }

  // The nearest span within reach; of several that hold the moment, the shortest.
  spanAt(time, columnTime) {
    const distance = (span) => Math.max(0, span.start - time, time - span.end);
    const near = this.spans.filter((span) => distance(span) <= POINTER_REACH * columnTime);
    return near.sort((a, b) => distance(a) - distance(b) || a.end - a.start - (b.end - b.start))[0];
  }
}
