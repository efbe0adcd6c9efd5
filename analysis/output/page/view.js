// The part of the run that the timeline shows, its ruler, and the input that changes it.

const SHORTEST_VIEW = 200;
const TICK_SPACING = 110;
const DRAG_THRESHOLD = 4;

class View
{
	constructor(duration, onChange)
	{
		Object.assign(this,
			      {duration : Math.max(duration, SHORTEST_VIEW), onChange, start : 0});
		this.end = this.duration;
	}

	get length()
	{
		return this.end - this.start;
	}

	position(time)
	{
		return (time - this.start) / this.length;
	}

	timeAt(event, canvas)
	{
		const box = canvas.getBoundingClientRect();
		return this.start + ((event.clientX - box.left) / box.width) * this.length;
	}

	show(start, end)
	{
		const length = Math.min(this.duration, Math.max(SHORTEST_VIEW, end - start));
		this.start = Math.min(this.duration - length, Math.max(0, start));
		this.end = this.start + length;
		this.onChange();
	}

	showAround({start, end})
	{
		const margin = Math.max((end - start) / 5, SHORTEST_VIEW);
		this.show(start - margin, end + margin);
	}

	move(time)
	{
		this.show(this.start + time, this.end + time);
	}

	zoom(factor, anchor = this.start + this.length / 2)
	{
		const scale = Math.max(factor, SHORTEST_VIEW / this.length);
		this.show(anchor - (anchor - this.start) * scale,
			  anchor + (this.end - anchor) * scale);
	}

	ticks(width)
	{
		const least = Math.max(1, (this.length * TICK_SPACING) / Math.max(width, 1));
		const decade = 10 ** Math.floor(Math.log10(least));
		const step =
			decade * [ 1, 2, 5, 10 ].find((multiple) => multiple * decade >= least);
		const times = [];
		for (let time = Math.ceil(this.start / step) * step; time <= this.end; time += step)
			times.push(time);
		return {step, times};
	}

	drawRuler()
	{
		const {context, width, height} = prepareCanvas($("axis"));
		const {step, times} = this.ticks(width);
		context.fillStyle = themeColor("faint");
		for (const time of times) {
			const x = this.position(time) * width;
			context.fillRect(x, height - 16, 1, 16);
			context.fillText(time ? formatMoment(time, step) : "0", x + 4, height - 10);
		}
		if (this.selection) {
			const [left, right] =
				this.selection.map((time) => this.position(time) * width);
			context.globalAlpha = 0.3;
			context.fillStyle = themeColor("note");
			context.fillRect(left, 0, right - left, height);
		}
		const moment = (time) => formatMoment(time, Math.max(1, this.length / 100));
		$("window").value =
			`${moment(this.start)} to ${moment(this.end)} (${formatTime(this.length)})`;
	}

	listen()
	{
		const actions = {
			w : () => this.zoom(0.5),
			s : () => this.zoom(2),
			a : () => this.move(-this.length / 5),
			d : () => this.move(this.length / 5),
			0 : () => this.show(0, this.duration),
		};
		Object.assign(actions, {
			"+" : actions.w,
			"-" : actions.s,
			arrowleft : actions.a,
			arrowright : actions.d
		});
		$("zoom-in").onclick = actions.w;
		$("zoom-out").onclick = actions.s;
		$("zoom-all").onclick = actions[0];
		addEventListener("keydown", (event) => {
			// Elsewhere, the arrows scroll a wide table.
			const isScrolling =
				event.key.startsWith("Arrow") && !$("chart").contains(event.target);
			if (event.ctrlKey || event.metaKey || event.altKey || isScrolling ||
			    event.target.matches?.("input"))
				return;
			actions[event.key.toLowerCase()]?.();
		});
		$("chart").addEventListener("wheel", (event) => this.onWheel(event),
					    {passive : false});
		this.listenToRuler($("axis"));
	}

	// The plain wheel is left to scroll the page. A pinch arrives as Ctrl and the wheel.
	onWheel(event)
	{
		if (event.ctrlKey || event.metaKey) {
			const notches = Math.max(-1, Math.min(1, event.deltaY / 50));
			this.zoom(1.5 ** notches, this.timeAt(event, $("axis")));
		} else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
			this.move((event.deltaX / $("axis").clientWidth) * this.length);
		} else {
			return;
		}
		event.preventDefault();
	}

	listenToRuler(ruler)
	{
		followDrags(ruler, {
			onDrag : (first, event) => {
				this.selection = [ first, event ]
							 .map((end) => this.timeAt(end, ruler))
							 .sort((a, b) => a - b);
				this.onChange();
			},
			onDrop : () => {
				const [start, end] = this.selection;
				this.selection = null;
				this.show(start, end);
			},
		});
	}
}

// Tells a drag from a click. onDrag gets the drag's first event, the newest, and the one before.
function followDrags(node, {onDrag, onDrop, onClick, onHover})
{
	let first = null;
	let previous = null;
	node.onpointerdown = (event) => {
		if (event.button)
			return;
		node.setPointerCapture(event.pointerId);
		first = previous = event;
	};
	node.onpointermove = (event) => {
		if (!first)
			return onHover?.(event);
		if (previous === first && Math.abs(event.clientX - first.clientX) < DRAG_THRESHOLD)
			return;
		onDrag(first, event, previous);
		previous = event;
	};
	node.onpointerup = (event) => {
		if (first)
			(previous === first ? onClick : onDrop)?.(event);
		first = null;
	};
	node.onpointercancel = () => (first = null);
}
