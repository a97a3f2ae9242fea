const table = document.getElementById("students");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(document.documentElement.lang, {numeric: true});
// The history entry outlives Back and a reload, also in a file or in a frame that may store nothing.
// It holds each column that was sorted on, oldest first, because the earlier ones decide ties.
let sorts = (history.state?.sorts ?? []).filter(({column}) => column < headers.length);

function sortRows({column, sign}) {
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].sort(({cells: a}, {cells: b}) => {
    const [x, y] = [a[column], b[column]];
    return sign * (x.dataset.value ? x.dataset.value - y.dataset.value : collator.compare(x.textContent, y.textContent));
  });
  table.tBodies[0].replaceChildren(...rows);
}

headers.forEach((header, column) => {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const sort = {column, sign: header.ariaSort === "ascending" ? -1 : 1};
    sortRows(sort);
    sorts = [...sorts.filter((earlier) => earlier.column !== column), sort];
    history.replaceState({sorts}, "");
  });
});
sorts.forEach(sortRows);
