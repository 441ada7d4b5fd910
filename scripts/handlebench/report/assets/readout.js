// A chart's readout. It lives inside its chart, so it never covers another, and scrolls with it.
// Its words come from the tables' cells: nothing is rounded here.

const MOST_ROWS = 7;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Readout {
  // `labels` are the legend's, by implementation number.
  constructor(chart, labels) {
    this.chart = chart;
    this.labels = labels;
    this.box = chart.figure.querySelector(".readout");
    this.point = null;
    this.listen(chart.svg);
  }

  listen(svg) {
    const follow = (event) => {
      const frame = svg.getBoundingClientRect();
      this.show(this.chart.nearest(event.clientX - frame.left, event.clientY - frame.top));
    };
    const hide = () => this.show(null);
    svg.addEventListener("pointermove", follow);
    svg.addEventListener("pointerdown", follow);
    // A finger leaves as soon as it is lifted, so its readout stays until the next tap elsewhere.
    svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
    svg.addEventListener("blur", hide);
    addEventListener("pointerdown", (event) => svg.contains(event.target) || hide());
    svg.addEventListener("keydown", (event) => {
      if (event.key === "Escape") hide();
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      this.show(this.point ? this.chart.neighbour(this.point, ...ARROWS[event.key]) : this.chart.points[0]);
    });
    new IntersectionObserver((entries) => entries.at(-1).isIntersecting || hide()).observe(svg);
  }

  show(point) {
    this.point = point;
    this.chart.mark(point);
    this.box.hidden = !point;
    if (!point) return;
    this.box.replaceChildren(...this.heading(point), this.table(point));
    // In the half of the chart that the point is not in, so that it stays in sight.
    this.box.classList.toggle("low", point.y < HEIGHT / 2);
    this.box.classList.toggle("right", point.x < this.chart.figure.clientWidth / 2);
  }

  heading(point) {
    const { xTitle, unit, baseline } = this.chart.data;
    const title = document.createElement("b");
    title.append(this.chart.title);
    const legend = document.createElement("div");
    const interval = this.chart.view === "ratio" ? "the ratio's interval" : "interval";
    legend.append(`${xTitle}: ${point.size.toLocaleString("en")}; ${unit}, ${interval}, ratio to ${baseline}`);
    return [title, legend];
  }

  // The point and its nearest neighbours in height.
  table(point) {
    const column = this.chart.column(point.size);
    const centred = column.indexOf(point) - Math.floor(MOST_ROWS / 2);
    const first = Math.max(0, Math.min(centred, column.length - MOST_ROWS));
    const table = document.createElement("table");
    for (const each of column.slice(first, first + MOST_ROWS)) {
      const label = this.labels[each.impl];
      const row = table.insertRow();
      row.className = `impl${each.impl}${each === point ? " picked" : ""}`;
      row.insertCell().append(label.querySelector("svg").cloneNode(true), label.querySelector("span").textContent);
      for (const text of [each.text, each.span, each.detail]) row.insertCell().append(text);
    }
    return table;
  }
}
