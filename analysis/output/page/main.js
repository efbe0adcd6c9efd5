// Puts the page together from the data that it carries.

const SECTION_PLACES = {
	phases : 0,
	transfers : 1,
	lifetimes : 2
};

function showSummary({command, processes, caveats, hints, unchecked, totals})
{
	const program = command ?? processes[0]?.program ?? "";
	const tiles = {
		"Duration" : formatTime(totals.nanoseconds),
		"Launches" : formatCount(totals.launches),
		"Mappings" : formatCount(totals.mappings),
		"To device" : formatBytes(totals.to_device.bytes),
		"From device" : formatBytes(totals.from_device.bytes),
		"Processes" : formatCount(totals.processes),
		"Events" : formatCount(totals.events),
	};
	document.title = visible(`offtrace ${program}`);
	$("program").textContent = visible(program);
	$("notices").append(...caveats.map((caveat) => element("p.notice.incomplete", {}, caveat)));
	$("findings").append(...hints.map((hint) => element("p.hint", {}, hint)));
	$("findings")
		.append(...unchecked.map((sentence) =>
						 element("p.hint", {}, `Unchecked: ${sentence}`)));
	$("totals").append(...Object.entries(tiles).map(
		([ title, value ]) =>
			element("div", {}, element("dt", {}, title), element("dd", {}, value))));
}

function showPage(report)
{
	const timeline = new Timeline(report.picture);
	$("findings").append(...findingNodes(report, timeline));
	showSummary(report);
	if (report.picture.processes.length)
		timeline.show();
	else
		$("timeline").remove();
	const place = ([ key ]) => SECTION_PLACES[key] ?? 3;
	const sections = Object.entries(report.sections).sort((a, b) => place(a) - place(b));
	document.querySelector("main").append(...sections.map(sectionNode).filter(Boolean));
	// After a crash, its story comes before the profile.
	if (report.processes.some(({ending}) => ending !== "normal" && ending !== "unknown")) {
		$("findings").after($("postmortem") ?? "");
	}
	for (const section of document.querySelectorAll("section")) {
		const title = section.querySelector("h2").textContent;
		document.querySelector("nav").append(
			element("a", {href : `#${section.id}`}, title));
	}
}

showPage(JSON.parse($("report").textContent));
