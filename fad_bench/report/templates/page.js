const methodRows = [...document.querySelectorAll("tr[data-method]")];

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = heading.classList.contains("n");
  const sign = heading.ariaSort === "descending" || (!heading.ariaSort && !numeric) ? 1 : -1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = (a, b) => {
    if (!numeric) return sign * a.textContent.localeCompare(b.textContent);
    const [x, y] = [a, b].map((c) => parseFloat(c.dataset.value ?? c.textContent.replaceAll(",", "")));
    return isNaN(x - y) ? isNaN(x) - isNaN(y) : sign * (x - y); // empty cells stay last
  };
  const at = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[at], b.cells[at])));
}

function applyControls() {
  const { search, family, every } = document.getElementById("controls").elements;
  const text = search.value.trim().toLowerCase();
  document.body.classList.toggle("every", every.checked);
  for (const row of methodRows) {
    const inFamily = !family.value || row.dataset.family === family.value;
    row.hidden = !(inFamily && row.dataset.method.toLowerCase().includes(text));
  }
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th");
  const method = target.closest("tr[data-method]")?.dataset.method;
  if (heading) sortBy(heading);
  for (const row of methodRows) if (row.dataset.method === method) row.classList.toggle("marked");
});
document.addEventListener("input", applyControls);
document.addEventListener("submit", (event) => event.preventDefault());
