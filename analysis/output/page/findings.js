// The findings, in the report's order: errors first, then by cost.

// Beyond these, findings are folded, so that the timeline stays in sight.
const FIRST_ALARMS = 10;
const FIRST_FINDINGS = 3;

function findingTags(finding, timeline, processes)
{
	const subject = timeline.subjectOf(finding.parts[0] ?? finding);
	const labels = finding.processes.map((index) => processes[index]?.label ?? "?");
	const count = finding.processes_total ?? labels.length;
	const where = count <= 4 ? labels.join(", ") : plural(count, "process", "processes");
	return [
		subject && element("button.link.tag", {onclick : () => timeline.reveal(subject)},
				   "Show on the timeline"),
		finding.phases.length > 0 &&
			element("span.tag", {}, `in ${finding.phases.join(", ")}`),
		finding.count > 1 && element("span.tag", {}, plural(finding.count, "time")),
		processes.length > 1 &&
			element("span.tag", {title : visible(labels.join(", "))}, where),
	];
}

function locationNodes({place, file, role, stack})
{
	const callers = stack.flatMap(
		(caller) => [element("code.caller", {title : visible(caller.file ?? "")},
				     `from ${caller.place}`),
			     element("span", {}, caller.function)]);
	return [
		element("code", {title : visible(file ?? "")}, place), element("span", {}, role),
		...callers
	];
}

function findingNode(finding, tags)
{
	const places = finding.locations.flatMap(locationNodes);
	return element(`article.finding.${finding.severity}`, {}, tags,
		       element("code.id", {}, `${finding.severity}[${finding.id}]`),
		       element("span.message", {}, finding.message),
		       element("div.places", {}, places),
		       finding.detail && new Table(finding.detail).node,
		       finding.fix && element("p.fix", {}, element("b", {}, "fix: "), finding.fix));
}

function folded(title, findings, node)
{
	const details = element("details.folded", {}, element("summary", {}, title));
	details.addEventListener("toggle", () => details.append(...findings.map(node)),
				 {once : true});
	return findings.length > 0 && details;
}

// A report that lacks something must not read as a clean one.
function noFindingsNode({complete, totals})
{
	return complete && totals.processes
		       ? element("article.finding.none", {}, "No findings.")
		       : element("article.finding.warning", {},
				 "No findings in what the trace holds, but see above.");
}

function findingNodes(report, timeline)
{
	const node = (finding) =>
		findingNode(finding, findingTags(finding, timeline, report.processes));
	const minor = report.findings.filter((finding) => finding.minor);
	const major = report.findings.filter((finding) => !finding.minor);
	const alarms = major.filter((finding) => finding.severity !== "note").length;
	const later = major.splice(Math.min(FIRST_ALARMS, Math.max(FIRST_FINDINGS, alarms)));
	return [
		!report.findings.length && noFindingsNode(report),
		...major.map(node),
		folded(plural(later.length, "more finding"), later, node),
		folded(`${plural(minor.length, "note")} that would save under 1%`, minor, node),
		leftOut(report.findings_total - report.findings.length, "further finding"),
		report.suppressed && element("p.hint", {},
					     `${plural(report.suppressed, "finding")} suppressed.`),
	].filter(Boolean);
}
