// One lane of the timeline: its spans, how they are drawn, and which one is under the pointer.
//
// A span is one operation or, where the run has too many, a group of neighbours. `busy` is the sum
// of their durations. In a memory lane, a span is a level of `bytes`.

const NARROWEST_BAR = 5;
const POINTER_REACH = 4;
const LABEL_FONT = "11px system-ui, sans-serif";

const themeColor = (name) =>
	getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// Sizes the canvas to its box, clears it, and lets it be drawn in CSS pixels.
function prepareCanvas(canvas)
{
	const {clientWidth : width, clientHeight : height} = canvas;
	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	const context = canvas.getContext("2d");
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = LABEL_FONT;
	context.textBaseline = "middle";
	return {context, width, height};
}

// Visits the columns from `left` to `right`, each with the part of it that lies between them.
function forEachColumn(left, right, width, visit)
{
	for (let column = Math.min(width - 1, Math.max(0, Math.floor(left)));
	     column <= right && column < width; column++) {
		visit(column, Math.max(0, Math.min(right, column + 1) - Math.max(left, column)));
	}
}

const density = (span) => span.busy / Math.max(1, span.end - span.start);
const opacity = (share) => Math.min(1, 0.55 + 0.45 * share);

function unpackSpans(numbers)
{
	const spans = [];
	for (let at = 0; at < numbers.length; at += 6) {
		const [start, duration, busy, count, bytes, detail] = numbers.slice(at, at + 6);
		spans.push({start, end : start + duration, busy, count, bytes, detail});
	}
	return spans;
}

class Lane
{
	constructor(data, process, labels)
	{
		Object.assign(this, data, {
			process,
			labels,
			label : labels[data.label],
			spans : unpackSpans(data.spans)
		});
		const sum = (key) => this.spans.reduce((total, span) => total + span[key], 0);
		Object.assign(this,
			      {count : sum("count"), busy : sum("busy"), bytes : sum("bytes")});
		this.peak = this.spans.reduce((most, span) => Math.max(most, span.bytes), 0);
	}

	get isOnDevice()
	{
		return !["thread", "phase", "ending"].includes(this.kind);
	}

	// A finding's own mapping need not be one of the lane's spans.
	neighbour(span, offset)
	{
		if (this.spans.includes(span))
			return this.spans[this.spans.indexOf(span) + offset];
		return offset < 0 ? this.spans.findLast(({start}) => start < span.start)
				  : this.spans.find(({start}) => start > span.start);
	}

	exhibit(mapping)
	{
		const [span] = unpackSpans(this.exhibits[mapping] ?? []);
		return span &&
		       (this.spans.find((own) => own.count === 1 && own.start === span.start &&
						 own.detail === span.detail) ??
			span);
	}

	get name()
	{
		if (this.kind === "ending")
			return this.labels[this.spans[0].detail].name;
		if (this.kind === "phase")
			return this.depth ? "inner phases" : "phases";
		if (this.kind === "mapping")
			return this.label.name;
		if (this.kind === "thread")
			return this.thread ? `thread ${this.thread}` : "other threads";
		return DIRECTIONS[this.kind] ?? this.kind;
	}

	get remark()
	{
		if (this.kind === "ending")
			return `at ${formatTime(this.spans[0].start)}`;
		if (this.kind === "mapping")
			return this.label.caller ? `from ${this.label.caller}` : this.label.place;
		if (this.kind === "memory")
			return `peak ${formatBytes(this.peak)}`;
		if (DIRECTIONS[this.kind])
			return formatBytes(this.bytes);
		return formatTime(this.busy);
	}

	draw(canvas, view, chosen)
	{
		const surface = prepareCanvas(canvas);
		const x = (time) => Math.min(surface.width + 9,
					     Math.max(-9, view.position(time) * surface.width));
		surface.context.fillStyle = themeColor("rule");
		for (const tick of view.ticks(surface.width).times)
			surface.context.fillRect(x(tick), 0, 0.5, surface.height);
		surface.context.fillStyle = surface.context.strokeStyle = themeColor(this.kind);
		const spans = this.spans.filter((span) => span.end >= view.start &&
							  span.start <= view.end);
		if (this.kind === "memory")
			this.drawCurve(surface, spans, x);
		else if (this.kind !== "ending")
			this.drawBars(surface, spans, x);
		if (this.process.ending)
			this.drawEnding(surface, x(this.process.ending.spans[0].start));
		if (chosen)
			this.outline(surface, x(chosen.start), x(chosen.end));
	}

	// A column shows every level that touches it, so that no peak or dip is lost at any zoom.
	drawCurve({context, width, height}, spans, x)
	{
		const highs = new Float64Array(width);
		const lows = new Float64Array(width).fill(Infinity);
		for (const span of spans) {
			forEachColumn(x(span.start), x(span.end), width, (column) => {
				highs[column] = Math.max(highs[column], span.bytes);
				lows[column] = Math.min(lows[column], span.bytes);
			});
		}
		const y = (level) =>
			Math.round(height - 3 - (level / (this.peak || 1)) * (height - 8));
		highs.forEach((high, column) => {
			if (lows[column] > high)
				return;
			context.globalAlpha = 0.18;
			context.fillRect(column, y(high), 1, y(0) + 1 - y(high));
			context.globalAlpha = 0.8;
			context.fillRect(column, y(high), 1, y(lows[column]) - y(high) + 1.5);
		});
	}

	// What is too narrow for a bar darkens its columns by the share of them that it fills.
	drawBars(surface, spans, x)
	{
		const {context, width, height} = surface;
		const filled = new Float32Array(width);
		for (const span of spans) {
			const [left, right] = [ x(span.start), x(span.end) ];
			if (right - left >= NARROWEST_BAR)
				this.drawBar(surface, span, left, right);
			else
				forEachColumn(left, right, width,
					      (column, part) => (filled[column] +=
								 part * density(span) + 1e-6));
		}
		filled.forEach((share, column) => {
			context.globalAlpha = opacity(share);
			if (share)
				context.fillRect(column, 2, 1, height - 4);
		});
	}

	drawBar({context, height}, span, left, right)
	{
		const room = right - left;
		context.globalAlpha = opacity(density(span));
		context.fillRect(left, 2, room - 1, height - 4);
		if (room < 40)
			return;
		const text = visible(this.caption(span));
		const fitting =
			Math.floor((text.length * (room - 20)) / context.measureText(text).width);
		context.save();
		context.globalAlpha = 1;
		context.fillStyle = "white";
		context.fillText(fitting < text.length ? `${text.slice(0, fitting)}…` : text,
				 Math.max(left, 0) + 4, height / 2 + 0.5);
		context.restore();
	}

	// A line through all of the process's lanes, and a cross in its own.
	drawEnding({context, height}, at)
	{
		context.globalAlpha = 1;
		context.fillStyle = themeColor("error");
		context.fillRect(at - 1, 0, 2, height);
		if (this.kind !== "ending")
			return;
		context.font = "bold 20px system-ui, sans-serif";
		context.textAlign = "center";
		context.fillText("\u00d7", at, height / 2);
	}

	outline({context, height}, left, right)
	{
		context.globalAlpha = 1;
		context.strokeStyle = themeColor("ink");
		context.lineWidth = 2;
		context.strokeRect(left, 1, Math.max(2, right - left), height - 2);
	}

	caption(span)
	{
		if (this.kind === "memory")
			return `${span.count > 1 ? "up to " : ""}${
				formatBytes(span.bytes)} on the device`;
		const name = this.kind === "mapping" ? this.name : this.labels[span.detail].name;
		const [noun, many] = {
			thread : [ "construct" ],
			phase : [ "phase" ],
			kernels : [ "kernel" ],
			mapping : [ "mapping" ]
		}[this.kind] ?? [ "copy", "copies" ];
		if (span.count === 1)
			return name || noun;
		return name ? `${formatCount(span.count)} × ${name}`
			    : plural(span.count, noun, many);
	}

	// The lines of the span's tooltip.
	describe(span)
	{
		const length = span.end - span.start;
		const start = formatMoment(span.start, Math.max(1, length / 10));
		const isCutShort = span.end >= this.process.ending?.spans[0].start;
		const when = this.kind === "ending"
				     ? `after the last step, at ${formatTime(span.start)}`
			     : isCutShort ? `from ${start} until the process ${
						    this.process.ending.name === "crash"
							    ? "crashed"
							    : "was stopped"}`
					  : `from ${start} for ${formatTime(length)}`;
		if (this.kind === "memory")
			return [ this.caption(span), when ];
		const label = this.kind === "mapping" ? this.label : this.labels[span.detail];
		const rate = DIRECTIONS[this.kind] && span.busy
				     ? ` at ${formatRate((span.bytes * 1e9) / span.busy)}`
				     : "";
		return [
			this.caption(span),
			[ label.place, ...fromCallers(label.stack) ].join(" "),
			span.count > 1 ? `${when}; together they took ${formatTime(span.busy)}`
				       : when,
			span.bytes ? formatBytes(span.bytes) + rate : "",
		].filter(Boolean);
	}

	// The nearest span within reach; of several that hold the moment, the shortest.
	spanAt(time, columnTime)
	{
		const distance = (span) => Math.max(0, span.start - time, time - span.end);
		const near =
			this.spans.filter((span) => distance(span) <= POINTER_REACH * columnTime);
		return near.sort((a, b) => distance(a) - distance(b) ||
					   a.end - a.start - (b.end - b.start))[0];
	}
}
