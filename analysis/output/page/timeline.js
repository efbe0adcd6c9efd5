// The timeline's rows: each process's threads, then for each device its work, memory and mappings.

const OPEN_PROCESSES = 2;
const FIRST_MAPPING_LANES = 12;
const LANE_ORDER =
	[ "thread", "kernels", "to_device", "from_device", "between_devices", "memory", "mapping" ];

class Timeline
{
	constructor(picture)
	{
		this.picture = picture;
		this.view = new View(picture.duration_ns, () => this.redraw());
		this.onScreen = new Set();
		this.observer = new IntersectionObserver((entries) => this.track(entries),
							 {rootMargin : "300px"});
		picture.labels =
			picture.labels.map(([ name, place, stack ]) => ({name, place, stack}));
		picture.processes.sort((a, b) => a.rank - b.rank);
		for (const process of picture.processes) {
			process.lanes = process.lanes.map(
				(data) => new Lane(data, process, picture.labels));
			process.lanes.sort(
				(a, b) => LANE_ORDER.indexOf(a.kind) - LANE_ORDER.indexOf(b.kind) ||
					  (a.kind === "mapping"
						   ? b.bytes / b.count - a.bytes / a.count
						   : 0));
		}
		this.mappings = picture.processes.flatMap(
			({lanes}) => lanes.filter((lane) => lane.kind === "mapping"));
		const labels = [...new Set(this.mappings.map(({label}) => label)) ];
		tellingCallers(labels).forEach((caller, index) => (labels[index].caller = caller));
	}

	show()
	{
		this.picture.processes.forEach((process, index) => {
			process.node = element(
				"details.process",
				{ontoggle : () => this.open(process, process.node.open)},
				element("summary", {}, this.picture.labels[process.label].name));
			$("lanes").append(process.node);
			this.open(process, index < OPEN_PROCESSES);
		});
		$("resolution").textContent = this.resolution();
		this.view.listen();
		addEventListener("keydown", (event) => event.key === "Escape" && this.choose());
		new ResizeObserver(() => this.redraw()).observe($("axis"));
		matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
	}

	resolution()
	{
		const {grain_ns : grain, omitted} = this.picture;
		return [
			grain &&
				`To keep this file small, operations within about ${
					formatTime(grain)} are drawn as one bar, ` +
					"darker where it is busier. offtrace timeline --from --to gives every one of them.",
			omitted &&
				`${plural(omitted, "operation")} of further lanes are not drawn.`,
		].filter(Boolean)
			.join(" ");
	}

	// A job may have hundreds of processes: each gets its rows when it is first opened.
	open(process, wanted)
	{
		process.node.open = wanted;
		if (!wanted || process.node.children.length > 1)
			return;
		const threads = process.lanes.filter((lane) => lane.kind === "thread");
		process.node.append(...threads.map((lane) => this.row(lane)));
		const others = process.lanes.filter((lane) => lane.kind !== "thread");
		for (const device of [...new Set(others.map((lane) => lane.device))].sort(
			     (a, b) => a - b)) {
			this.addDevice(process, device,
				       others.filter((lane) => lane.device === device));
		}
	}

	addDevice(process, device, lanes)
	{
		const rest =
			lanes.filter((lane) => lane.kind === "mapping").slice(FIRST_MAPPING_LANES);
		const rows =
			lanes.slice(0, lanes.length - rest.length).map((lane) => this.row(lane));
		process.node.append(element("h3", {}, `device ${device}`), ...rows);
		if (!rest.length)
			return;
		const more = element("button.link", {},
				     `Show ${plural(rest.length, "smaller mapping")}`);
		more.onclick = () => more.replaceWith(...rest.map((lane) => this.row(lane)));
		for (const lane of rest)
			lane.unfold = more.onclick;
		process.node.append(more);
	}

	row(lane)
	{
		const canvas = element("canvas", {lane});
		const name = element(lane.kind === "mapping" ? "code" : "span", {}, lane.name);
		const label = element("span", {title : visible(`${lane.name} ${lane.remark}`)},
				      name, element("span.hint", {}, lane.remark));
		if (lane.kind === "mapping")
			label.onclick = () => this.choose(lane, lane.spans[0]);
		this.listen(lane, canvas);
		this.observer.observe(canvas);
		lane.node = element(`div.lane.${lane.kind}`, {}, label, canvas);
		return lane.node;
	}

	listen(lane, canvas)
	{
		const columnTime = () => this.view.length / canvas.clientWidth;
		const spanAt = (event) =>
			lane.spanAt(this.view.timeAt(event, canvas), columnTime());
		const withSpan = (action) => (event) => {
			const span = spanAt(event);
			if (span)
				action(span);
		};
		followDrags(canvas, {
			onDrag : (first, event, previous) =>
				this.view.move((previous.clientX - event.clientX) * columnTime()),
			onHover : (event) => showTooltip(event, lane, spanAt(event)),
			onClick : withSpan((span) => lane.kind === "mapping" &&
						     this.choose(lane, span)),
		});
		canvas.ondblclick = withSpan((span) => this.view.showAround(span));
		canvas.onpointerleave = () => showTooltip();
	}

	laneOf({variable, locations})
	{
		const named = this.mappings.filter((lane) => lane.name === variable);
		const isAt = ({label}, location) =>
			label.place === location.place &&
			String(label.stack) === String(callersOf(location));
		return named.find((lane) => locations.some((location) => isAt(lane, location))) ??
		       named[0];
	}

	// Brings a mapping's lane into sight, from wherever it is folded, with its first history.
	reveal(lane)
	{
		this.open(lane.process, true);
		if (!lane.node)
			lane.unfold();
		this.choose(lane, lane.spans[0]);
	}

	choose(lane, span)
	{
		this.chosenLane?.node.classList.remove("chosen");
		Object.assign(this, {chosenLane : lane, chosenSpan : span});
		lane?.node.classList.add("chosen");
		showHistory(this, lane, span);
		lane?.node.scrollIntoView({block : "nearest"});
		this.redraw();
	}

	track(entries)
	{
		for (const {target, isIntersecting} of entries) {
			if (isIntersecting)
				this.onScreen.add(target);
			else
				this.onScreen.delete(target);
		}
		this.redraw();
	}

	redraw()
	{
		showTooltip();
		this.frame ??= requestAnimationFrame(() => {
			this.frame = null;
			this.view.drawRuler();
			for (const canvas of this.onScreen)
				canvas.lane.draw(canvas, this.view, this.chosenSpan);
		});
	}
}

function showTooltip(event, lane, span)
{
	const tooltip = $("tooltip");
	tooltip.hidden = !span;
	if (!span)
		return;
	tooltip.replaceChildren(...lane.describe(span).map((line) => element("div", {}, line)));
	tooltip.style.left = "0";
	const below = event.clientY + 18 + tooltip.offsetHeight < innerHeight;
	tooltip.style.top =
		`${below ? event.clientY + 18 : event.clientY - 8 - tooltip.offsetHeight}px`;
	tooltip.style.left = `${
		Math.max(0,
			 Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
}
