"use strict";
// Search, filters, sorting and paging. Rows past the page are only hidden on screen, so they print.
for (const section of document.querySelectorAll("section:has(table)")) {
  const body = section.querySelector("tbody");
  const search = section.querySelector("input[type=search]");
  const filters = [...section.querySelectorAll("select")];
  const more = section.querySelector(".more");
  const texts = new Map();
  let rows = [...body.rows];
  let limit = body.querySelector(".beyond")?.sectionRowIndex ?? rows.length;

  const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  const textOf = (row) => {
    if (!texts.has(row)) texts.set(row, folded([...row.cells].map((c) => c.textContent).join(" ")));
    return texts.get(row);
  };

  const show = () => {
    const words = folded(search?.value ?? "").split(/\s+/).filter(Boolean);
    const keys = filters.map((filter) => filter.value).filter(Boolean);
    let found = 0;
    for (const row of rows) {
      const fits = keys.every((key) => row.dataset.keys.split(" ").includes(key))
        && words.every((word) => textOf(row).includes(word));
      row.hidden = !fits;
      row.classList.toggle("beyond", fits && ++found > limit);
    }
    if (more) more.hidden = found <= limit;
    const output = section.querySelector("output");
    if (output) output.value = `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")}`;
  };

  const sort = (header) => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    const isNumber = header.classList.contains("number");
    const collator = new Intl.Collator(undefined, { numeric: true });
    const compare = (a, b) => (isNumber && parseFloat(a) - parseFloat(b)) || collator.compare(a, b);
    const keyed = rows.map((row) => {
      const cell = row.cells[header.cellIndex];
      return [cell.dataset.sort ?? cell.textContent.trim(), row];
    });
    // Empty cells go last in either direction.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || direction * compare(a, b));
    rows = keyed.map(([, row]) => row);
    body.replaceChildren();
    for (const row of rows) body.append(row);
    show();
  };

  for (const control of [search, ...filters]) control?.addEventListener("input", show);
  more?.addEventListener("click", () => { limit += Math.max(limit, 50); show(); });
  for (const header of section.querySelectorAll("th:has(button)")) {
    header.addEventListener("click", () => sort(header));
  }
  // Going back to the page restores what was typed.
  addEventListener("pageshow", () => [search, ...filters].some((c) => c?.value) && show());
}
