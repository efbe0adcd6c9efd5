// The timeline's rows: each process's threads, then for each device its work, memory and mappings.

const OPEN_PROCESSES = 2;
// Room for the mark of a crash, which is the last thing in the trace.
const ROOM_AFTER_ENDING = 1.03;
const DOUBLE_CLICK_MS = 500;
const FIRST_MAPPING_LANES = 12;
const LANE_ORDER = [
	"ending", "phase", "thread", "kernels", "to_device", "from_device", "between_devices",
	"memory", "mapping"
];

class Timeline
{
	constructor(picture)
	{
		const hasEnding = picture.processes.some(
			({lanes}) => lanes.some(({kind}) => kind === "ending"));
		this.picture = picture;
		this.view = new View(picture.duration_ns * (hasEnding ? ROOM_AFTER_ENDING : 1),
				     () => this.redraw());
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
						   : a.depth - b.depth));
			process.ending = process.lanes.find(({kind}) => kind === "ending");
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
		addEventListener("beforeprint",
				 () => this.draw($("lanes").querySelectorAll("canvas")));
		this.keepDoubleClicks();
		new ResizeObserver(() => this.redraw()).observe($("axis"));
		matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
	}

	// The first click opens the panel, which may come under the pointer and take the second.
	keepDoubleClicks()
	{
		const isSecond = (event) =>
			event.detail === 2 && event.timeStamp - this.clickedAt < DOUBLE_CLICK_MS;
		addEventListener("click", (event) => {
			if (!isSecond(event) || !this.chosenSpan)
				return;
			event.stopPropagation();
			this.view.showAround(this.chosenSpan);
		}, {capture : true});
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
		const threads = process.lanes.filter((lane) => !lane.isOnDevice);
		process.node.append(...threads.map((lane) => this.row(lane)));
		const others = process.lanes.filter((lane) => lane.isOnDevice);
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
		const chooseFirst = () => this.choose(
			lane, lane.spans.find(({end}) => end >= this.view.start) ?? lane.spans[0]);
		Object.assign(label, {tabIndex : 0, role : "button", onclick : chooseFirst});
		label.addEventListener("keydown", (event) => {
			if (event.key !== "Enter" && event.key !== " ")
				return;
			event.preventDefault();
			chooseFirst();
		});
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
		followDrags(canvas, {
			onDrag : (first, event, previous) =>
				this.view.move((previous.clientX - event.clientX) * columnTime()),
			onHover : (event) => showTooltip(event, lane, spanAt(event)),
			onClick : (event) => {
				if (!spanAt(event))
					return;
				this.choose(lane, spanAt(event));
				this.clickedAt = event.timeStamp;
			},
		});
		canvas.onpointerleave = () => showTooltip();
	}

	// The lane and the span that a finding is about: in its own process, and its own mapping.
	subjectOf({id, variable, locations, mapping, processes})
	{
		const own = this.picture.processes.find(
			({index}) => index === (mapping?.process ?? processes[0]));
		if ((id === "crash" || id === "hang") && own?.ending)
			return {lane : own.ending, span : own.ending.spans[0]};
		const lanes = own?.lanes.filter(({kind}) => kind === "mapping") ?? [];
		const exhibiting = lanes.find((lane) => lane.exhibits[mapping?.id]);
		if (exhibiting)
			return {lane : exhibiting, span : exhibiting.exhibit(mapping.id)};
		const named = lanes.filter((lane) => lane.name === variable);
		const isAt = ({label}, location) =>
			label.place === location.place &&
			String(label.stack) === String(callersOf(location));
		const lane =
			named.find((each) => locations.some((location) => isAt(each, location))) ??
			named[0];
		return lane && {lane, span : lane.spans.at(id === "mapping-leak" ? -1 : 0)};
	}

	// Brings a span into sight, from wherever it is folded and whatever the zoom.
	reveal({lane, span})
	{
		this.open(lane.process, true);
		if (!lane.node)
			lane.unfold();
		if (span.end < this.view.start || span.start > this.view.end)
			this.view.showAround(span);
		this.choose(lane, span);
		lane.node.scrollIntoView({block : "nearest"});
	}

	// It must not scroll: that would move the lane from under a second click.
	choose(lane, span)
	{
		const former = this.chosenLane?.node;
		former?.classList.remove("chosen");
		if (!lane && $("history").contains(document.activeElement))
			former.firstChild.focus({preventScroll : true});
		Object.assign(this, {chosenLane : lane, chosenSpan : span});
		lane?.node.classList.add("chosen");
		showHistory(this, lane, span);
		this.redraw();
	}

	draw(canvases)
	{
		this.view.drawRuler();
		for (const canvas of canvases) {
			if (canvas.clientWidth)
				canvas.lane.draw(canvas, this.view,
						 canvas.lane === this.chosenLane &&
							 this.chosenSpan);
		}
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
			this.draw(this.onScreen);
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
