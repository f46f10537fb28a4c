// A click on a column's title sorts the rows by the first number in each entry, and a second click
// reverses them. Entries without a number stay last.
for (const table of document.querySelectorAll("table.sortable, .sortable table")) {
  const titles = [...table.tHead.rows[0].cells], body = table.tBodies[0], rows = [...body.rows];
  titles.forEach((title, column) => {
    const number = row => {
      const text = row.cells[column].textContent.replaceAll(",", "");
      return text.trim() ? parseFloat(text.match(/[-+]?\d[\d.]*(e-?\d+)?/)) : 0;
    };
    const button = document.createElement("button");
    button.append(...title.childNodes);
    title.append(button);
    button.onclick = () => {
      const sign = title.ariaSort === "ascending" ? -1 : 1;
      titles.forEach(each => (each.ariaSort = null));
      title.ariaSort = sign > 0 ? "ascending" : "descending";
      const order = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
      body.append(...[...rows].sort((a, b) => order(number(a), number(b))));
    };
  });
}
