// The panel that tells of the chosen bar, with its history if it is a mapping's.

function stepRow([ time, label, count, bytes, times ], labels)
{
	return element("tr", {}, element("td.number", {}, formatMoment(time, 1000)),
		       element("td", {}, element("code", {}, labels[label].place)),
		       element("td", {}, labels[label].name),
		       element("td.number", {}, bytes ? formatBytes(bytes) : ""),
		       element("td.number", {}, count < 0 ? "" : count),
		       element("td.number", {}, times > 1 ? `× ${formatCount(times)}` : ""));
}

function historyTable({steps, skipped, skipped_at : skippedAt}, labels)
{
	const rows = steps.map((step) => stepRow(step, labels));
	const gap = element("td.hint", {colSpan : 6},
			    `${plural(skipped, "more row")}: offtrace why lists every step`);
	if (skipped)
		rows.splice(skippedAt, 0, element("tr", {}, gap));
	const headers = [
		"First at.number", "Line", "Step", "Bytes.number", "Count.number", "Repeats.number"
	].map((header) => {
		const [title, style = ""] = header.split(".");
		return element(`th.${style}`, {}, title);
	});
	return element("table", {}, element("thead", {}, element("tr", {}, headers)),
		       element("tbody", {}, rows));
}

// Only so many histories are kept. The nearest earlier one from the same clause stands in.
function historyBody({histories, labels}, lane, span)
{
	const told = span.detail ? span
				 : lane.spans.slice(0, lane.spans.indexOf(span) + 1)
					   .findLast(({detail}) => detail);
	if (!told)
		return [ element("p.hint", {},
				 "This file has no room for its history: offtrace why gives it.") ];
	const history = histories[told.detail - 1];
	const remark =
		told !== span
			? "This file has no room for its history. An earlier mapping from the same clause:"
		: span.count > 1 ? "One of them:"
				 : "";
	return [
		element("p.hint", {},
			`${remark} mapping ${history.mapping}, of host address ${history.host}`),
		element("div.scrolls", {}, historyTable(history, labels))
	];
}

function historyActions(timeline, lane, span)
{
	const neighbour = (title, offset) => {
		const other = lane.neighbour(span, offset);
		return lane.spans.length > 1 &&
		       element("button",
			       {disabled : !other, onclick : () => timeline.choose(lane, other)},
			       title);
	};
	return element(
		"div.actions", {}, neighbour("Previous", -1), neighbour("Next", 1),
		element("button", {onclick : () => timeline.view.showAround(span)}, "Zoom to it"),
		element("button", {onclick : () => timeline.choose()}, "Close"));
}

// The panel is made anew for each bar, and the button that had the focus gets it again.
function showHistory(timeline, lane, span)
{
	const panel = $("history");
	const focused =
		panel.contains(document.activeElement) && document.activeElement.textContent;
	panel.hidden = !span;
	if (!span)
		return;
	const [title, ...details] = lane.describe(span);
	const where = [
		timeline.picture.labels[lane.process.label].name,
		lane.isOnDevice && `device ${lane.device}`
	];
	panel.replaceChildren(
		historyActions(timeline, lane, span), element("h2", {}, title),
		element("p", {}, [...where.filter(Boolean), ...details ].join(" · ")),
		...(lane.kind === "mapping" ? historyBody(timeline.picture, lane, span) : []));
	const button = [...panel.querySelectorAll("button:enabled") ].find(
		({textContent}) => textContent === focused);
	(button ?? panel).focus({preventScroll : true});
}
