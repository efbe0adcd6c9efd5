// Any table of the report. It sorts by any column, filters once it is long, and unfolds details.

const TABLE_PAGE = 25;

const NUMBER_FORMATS = {
	count : formatCount,
	integer : String,
	bytes : formatBytes,
	duration : formatTime,
	bandwidth : formatRate,
	share : (share) => formatShare(share, 1),
};

// Rows of one line are told apart by a caller.
function placeTexts(rows, key)
{
	const locations = rows.map((row) => ({
					   place : row[key]?.place ?? null,
					   stack : row[key] ? callersOf(row[key]) : []
				   }));
	const callers = tellingCallers(locations);
	return new Map(locations.map(
		({place}, index) => [rows[index],
				     callers[index] ? `${place} from ${callers[index]}` : place]));
}

// The columns that the text format would show. Sums of bytes and time get a bar.
function tableColumns({columns, rows})
{
	return columns
		.map(({key, title, type}) => {
			const places = type === "place" && placeTexts(rows, key);
			const value = (row) => (places ? places.get(row) : row[key]);
			const hasBar = rows.length > 1 && [ "bytes", "time_ns" ].includes(key);
			const largest =
				hasBar ? rows.reduce((most, row) => Math.max(most, value(row)), 0)
				       : 0;
			const isPlace = type === "place";
			const isCode = type === "address" || [ "variable", "kernel" ].includes(key);
			const cell =
				key === "direction" ? (row) => DIRECTIONS[value(row)] : undefined;
			return {
				title,
				value,
				cell,
				largest,
				isPlace,
				isCode,
				format : NUMBER_FORMATS[type]
			};
		})
		.filter((column) => column.title !== null &&
				    rows.some((row) => column.value(row) !== null));
}

class Table
{
	// `inlineDetail` is a column that shows each row's detail, which then needs no unfolding.
	constructor(data, inlineDetail)
	{
		const columns = [...tableColumns(data), ...(inlineDetail ? [ inlineDetail ] : []) ];
		Object.assign(
			this,
			{columns, rows : data.rows, unfolds : !inlineDetail, limit : TABLE_PAGE});
		this.headers =
			columns.map((column) => element(column.format ? "th.number" : "th",
							{onclick : () => this.sort(column)},
							element("button", {}, column.title)));
		this.body = element("tbody");
		this.filter = element("input", {
			type : "search",
			placeholder : "Filter",
			hidden : data.rows.length <= TABLE_PAGE,
			oninput : () => this.fill(),
		});
		this.more = element("button.link", {onclick : () => this.extend()});
		this.noMatch =
			element("p.hint.no-match", {role : "status"}, "No row matches the filter.");
		const head = element("thead", {}, element("tr", {}, this.headers));
		this.node = element("div.table", {}, this.filter,
				    element("table", {}, head, this.body), this.noMatch, this.more,
				    leftOut(data.rows_total - data.rows.length, "further row"));
		this.fill();
	}

	sort(column)
	{
		this.descending =
			column === this.sorted ? !this.descending : Boolean(column.format);
		this.sorted = column;
		const compare = column.format ? (a, b) => a - b
					      : new Intl.Collator("en", {numeric : true}).compare;
		const sign = this.descending ? -1 : 1;
		this.rows = [...this.rows ].sort(
			(a, b) => sign * compare(column.value(a), column.value(b)));
		for (const header of this.headers)
			header.removeAttribute("aria-sort");
		this.headers[this.columns.indexOf(column)].setAttribute(
			"aria-sort", this.descending ? "descending" : "ascending");
		this.fill();
	}

	extend()
	{
		this.limit *= 4;
		this.fill();
	}

	fill()
	{
		const wanted = this.filter.value.trim().toLowerCase();
		const shows = (row, column) => [column.value(row), this.content(column, row)].some(
			(text) => typeof text === "string" && text.toLowerCase().includes(wanted));
		const rows = this.rows.filter(
			(row) => !wanted || this.columns.some((column) => !column.format &&
									  shows(row, column)));
		this.body.replaceChildren(
			...rows.slice(0, this.limit).map((row) => this.line(row)));
		this.noMatch.hidden = rows.length > 0 || !wanted;
		this.more.hidden = rows.length <= this.limit;
		this.more.textContent =
			`Show more (${formatCount(this.limit)} of ${formatCount(rows.length)})`;
	}

	line(row)
	{
		const line =
			element("tr", {}, this.columns.map((column) => this.cell(column, row)));
		if (this.unfolds && row.detail?.rows.length) {
			Object.assign(line, {
				className : "unfolds",
				tabIndex : 0,
				onclick : () => this.toggle(line, row)
			});
			line.setAttribute("aria-expanded", false);
			line.addEventListener("keydown", (event) => {
				if (event.key !== "Enter" && event.key !== " ")
					return;
				event.preventDefault();
				this.toggle(line, row);
			});
		}
		return line;
	}

	toggle(line, row)
	{
		line.setAttribute("aria-expanded", line.classList.toggle("unfolded"));
		if (!line.classList.contains("unfolded"))
			return line.nextSibling.remove();
		const cell =
			element("td", {colSpan : this.columns.length}, new Table(row.detail).node);
		line.after(element("tr.detail", {}, cell));
	}

	content(column, row)
	{
		const value = column.value(row);
		return value === null ? "" : column.cell?.(row) ?? column.format?.(value) ?? value;
	}

	cell(column, row)
	{
		const cell = element(column.format    ? "td.number"
				     : column.isPlace ? "td.code.place"
				     : column.isCode  ? "td.code"
						      : "td",
				     {}, this.content(column, row));
		if (column.largest) {
			cell.classList.add("share");
			cell.style.setProperty("--share",
					       formatShare(column.value(row), column.largest));
		}
		return cell;
	}
}

function leftOut(count, noun)
{
	return count > 0 &&
	       element("p.hint", {}, `Only the JSON report has room for ${plural(count, noun)}.`);
}
