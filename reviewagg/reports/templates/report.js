"use strict";
const body = document.querySelector("tbody");
if (body) {
  const rows = [...body.rows];
  const texts = rows.map((row) => row.textContent.toLowerCase());

  document.querySelector("input[type=search]").addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => { row.hidden = !words.every((word) => texts[i].includes(word)); });
    const shown = rows.filter((row) => !row.hidden).length;
    document.querySelector("output").value = `${shown} of ${rows.length}`;
  });

  const headers = [...document.querySelectorAll("th")];
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const direction = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => { other.ariaSort = null; });
    header.ariaSort = direction > 0 ? "ascending" : "descending";
    const isNumber = header.classList.contains("number");
    const keyed = rows.map((row) => {
      const cell = row.cells[column];
      return [cell.dataset.sort ?? cell.textContent.trim(), row];
    });
    const compare = (a, b) => (isNumber && parseFloat(a) - parseFloat(b)) || a.localeCompare(b);
    // Empty cells go last in either direction.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || direction * compare(a, b));
    body.replaceChildren(...keyed.map(([, row]) => row));
  }));
}
