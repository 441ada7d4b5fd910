// Connects the legend, the tooltip and the option buttons to the charts and tables.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const charts = all(".chart").map((figure) => new Chart(figure));
const switches = all("#legend input");
const tooltip = document.getElementById("tooltip");
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function redraw() {
  const hidden = new Set(switches.filter((box) => !box.checked).map((box) => Number(box.value)));
  const view = document.querySelector("#view :checked").value;
  for (const box of switches) {
    for (const row of all(`main tr.impl${box.value}`)) row.hidden = !box.checked;
  }
  // The charts of a section share their axes, so that modes and machines compare by eye.
  for (const section of all("section")) {
    const siblings = charts.filter((chart) => section.contains(chart.figure));
    for (const chart of siblings) chart.select(view, hidden);
    const extent = extentOf(siblings.flatMap((chart) => chart.points));
    for (const chart of siblings) chart.draw(extent);
  }
  tooltip.hidden = true;
}

function addTooltipRow(table, point, picked) {
  const label = switches[point.impl].parentElement;
  const [, low, high] = point.shown;
  const row = table.insertRow();
  row.className = `impl${point.impl}${picked ? " picked" : ""}`;
  row.insertCell().append(label.querySelector("svg").cloneNode(true), label.textContent);
  row.insertCell().append(formatNumber(point.value[0]));
  const spread = row.insertCell();
  spread.className = "quiet";
  spread.append(low === null ? "no interval yet" : low === high ? "" : `${formatNumber(low)} to ${formatNumber(high)}`);
  row.insertCell().append(point.ratio ? `${formatNumber(point.ratio[0])}×${point.verdict && ", "}${point.verdict}` : "");
}

function showTooltip(chart, point) {
  chart.mark(point);
  tooltip.hidden = !point;
  if (!point) return;
  const { xTitle, unit, baseline } = chart.data;
  const heading = document.createElement("b");
  const interval = chart.view === "ratio" ? "the ratio's interval" : "interval";
  heading.append(`${point.size.toLocaleString("en")} ${xTitle}: ${unit}, ${interval}, ratio to ${baseline}`);
  const table = document.createElement("table");
  for (const each of chart.column(point.size)) addTooltipRow(table, each, each === point);
  tooltip.replaceChildren(heading, table);
  tooltip.style.left = "0";
  const frame = chart.svg.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = frame.left + point.x;
  // Beside the chart where there is room, so that it hides none of the lines.
  const places = [frame.right + 4, frame.left - 4 - width, x + 18, x - 18 - width];
  const left = places.find((place) => place >= 0 && place + width < document.documentElement.clientWidth) ?? 0;
  const top = Math.min(frame.top + point.y - height / 2, innerHeight - height - 8);
  tooltip.style.left = `${left}px`;
  tooltip.style.top = `${Math.max(8, top)}px`;
}

function listenTo(chart) {
  let current = null;
  const show = (point) => showTooltip(chart, (current = point));
  const point = (event) => {
    const frame = chart.svg.getBoundingClientRect();
    show(chart.nearest(event.clientX - frame.left, event.clientY - frame.top));
  };
  chart.svg.addEventListener("pointermove", point);
  chart.svg.addEventListener("pointerdown", point);
  chart.svg.addEventListener("pointerleave", () => show(null));
  chart.figure.addEventListener("focusout", () => show(null));
  chart.svg.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(null);
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    show(chart.points.includes(current) ? chart.neighbour(current, ...ARROWS[event.key]) : chart.points[0]);
  });
}

function offerOptions(choice) {
  const buttons = all("button", choice);
  const options = all(".option", choice);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      buttons.forEach((other, index) => {
        other.setAttribute("aria-pressed", other === button);
        options[index].hidden = other !== button;
      });
    });
  }
}

for (const box of switches) {
  const emphasise = (impl) => charts.forEach((chart) => chart.emphasise(impl));
  box.parentElement.addEventListener("pointerenter", () => emphasise(box.checked ? Number(box.value) : null));
  box.parentElement.addEventListener("pointerleave", () => emphasise(null));
}
for (const [id, checked] of [["all", true], ["none", false]]) {
  document.getElementById(id).addEventListener("click", () => {
    for (const box of switches) box.checked = checked;
    redraw();
  });
}
document.querySelector("aside").addEventListener("change", redraw);
addEventListener("resize", redraw);
charts.forEach(listenTo);
all(".choice").forEach(offerOptions);
redraw();
