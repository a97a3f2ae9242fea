const table = document.getElementById("students");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(document.documentElement.lang, {numeric: true});
headers.forEach((header, column) => {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  button.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...table.tBodies[0].rows].sort(({cells: a}, {cells: b}) => {
      const [x, y] = [a[column], b[column]];
      return sign * (x.dataset.value ? x.dataset.value - y.dataset.value : collator.compare(x.textContent, y.textContent));
    });
    table.tBodies[0].replaceChildren(...rows);
  });
});
