// A click on a heading sorts its table, and the next one reverses that. Empty cells stay last.
const collator = new Intl.Collator("en", { numeric: true });

function compareCells(a, b) {
  if ("value" in a.dataset && "value" in b.dataset) return a.dataset.value - b.dataset.value;
  return collator.compare(a.textContent, b.textContent);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const cells = Array.from(body.rows, (row) => row.cells[heading.cellIndex]);
    cells.sort((a, b) => !a.textContent - !b.textContent || sign * compareCells(a, b));
    for (const cell of cells) body.append(cell.parentElement);
  });
}
