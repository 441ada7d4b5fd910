// Connects the legend, the readouts and the option buttons to the charts and tables.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const charts = all(".chart").map((figure) => new Chart(figure));
const switches = all("#legend input");
const readouts = charts.map((chart) => new Readout(chart, all("#legend label")));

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
  for (const readout of readouts) readout.show(null);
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
// A phone's height changes whenever its address bar slides, which must not close a readout.
let width = innerWidth;
addEventListener("resize", () => {
  if (width !== innerWidth) redraw();
  width = innerWidth;
});
// On a narrow screen the side bar stands above the page, whose first screen is for the answer.
const narrow = matchMedia("(max-width: 860px)");
const foldSideBar = () => (document.querySelector("aside details").open = !narrow.matches);
narrow.addEventListener("change", foldSideBar);
foldSideBar();
keepHeadingsInView(all(".table").filter((frame) => frame.querySelector("thead")));
explainTappedCells(document.querySelector("main"));
all(".choice").forEach(offerOptions);
redraw();
