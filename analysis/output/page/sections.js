// The analyses' sections. Two tables of `transfers` are drawn rather than listed.

function timeSplit({ rows }) {
  const parts = rows.map(({ part: name, time_ns: time, share }) => ({ name, time, share, paint: `background: var(--${name})` }));
  const bars = parts.filter((part) => part.time).map((part) =>
    element("i", { title: part.name, style: `${part.paint}; flex: ${100 * part.share}` }));
  const legend = parts.map((part) =>
    element("li", {}, element("i", { style: part.paint }), `${part.name} `,
      element("b", {}, formatTime(part.time)), element("span.hint", {}, ` ${formatShare(part.share, 1)}`)));
  return element("div.split", {}, element("div.bar", {}, bars), element("ul", {}, legend));
}

// Every histogram has a bar for each power of two in the table, so that rows can be compared.
function sizesColumn({ rows }) {
  const sizesOf = (row) => row.detail.rows.map(({ from_bytes: from, below_bytes: below, count }) =>
    ({ from, below, count, power: Math.round(Math.log2(from)) }));
  const powers = [...new Set(rows.flatMap(sizesOf).map((size) => size.power))];
  const [first, last] = [Math.min(...powers), Math.max(...powers)];
  const cell = (row) => {
    const most = Math.max(...sizesOf(row).map((size) => size.count));
    const bars = Array.from({ length: last - first + 1 }, () => element("i"));
    for (const { from, below, count, power } of sizesOf(row)) {
      bars[power - first].style.height = `${Math.max(12, (100 * count) / most)}%`;
      bars[power - first].title = `${formatCount(count)} of ${formatBytes(from)} to under ${formatBytes(below)}`;
    }
    const range = new Set([row.smallest_bytes, row.largest_bytes].map(formatBytes));
    return [element("span.histogram", {}, bars), element("span.hint", {}, [...range].join(" to "))];
  };
  return { title: "sizes", value: (row) => row.largest_bytes, cell };
}

function tableNodes(sectionKey, key, table) {
  const isProfile = sectionKey === "transfers";
  const sizes = isProfile && table.rows[0].detail ? sizesColumn(table) : undefined;
  const body = isProfile && key === "time" ? timeSplit(table) : new Table(table, sizes).node;
  body.id = `${sectionKey}-${key}`;
  return [table.title && element("h3", {}, table.title), body];
}

// Null for a section that has nothing to say.
function sectionNode([sectionKey, section]) {
  const tables = Object.entries(section.tables).filter(([, table]) => table.rows.length);
  if (!tables.length && !section.notes.length) return null;
  return element("section", { id: sectionKey }, element("h2", {}, section.title),
    section.notes.map((note) => element("p.hint", {}, note)),
    tables.flatMap(([key, table]) => tableNodes(sectionKey, key, table)));
}
