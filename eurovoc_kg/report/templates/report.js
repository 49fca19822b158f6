const collator = new Intl.Collator("en");

function compare(a, b) {
  const difference = Number(a) - Number(b);
  return Number.isNaN(difference) ? collator.compare(a, b) : difference;
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = (row) => row.cells[heading.cellIndex].textContent.trim();
    body.append(...[...body.rows].sort((a, b) => sign * compare(key(a), key(b))));
  });
}

const kind = document.getElementById("kind");
const needle = document.getElementById("needle");
for (const control of [kind, needle]) {
  control.addEventListener("input", () => {
    for (const row of document.querySelectorAll("tr[data-kind]")) {
      const ofKind = !kind.value || row.dataset.kind === kind.value;
      row.hidden = !(ofKind && row.textContent.toLowerCase().includes(needle.value.toLowerCase()));
    }
  });
}
