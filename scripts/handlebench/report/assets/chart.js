"use strict";
// Draws one chart on logarithmic axes. Names only ever enter the page as text nodes.

const HEIGHT = 360;
const MARGIN = { left: 54, right: 12, top: 22, bottom: 40 };
// A wider interval runs off the chart rather than flatten every line.
const WHISKER_REACH = 2;
const TICK_STEPS = [[1], [1, 3], [1, 2, 5], [1, 1.5, 2, 3, 5, 7], [1, 1.1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9]];

function addSvg(parent, tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function valueTicks(low, high) {
  let ticks = [];
  for (const steps of TICK_STEPS) {
    ticks = [];
    for (let decade = Math.floor(Math.log10(low)); 10 ** decade <= high; decade++) {
      ticks.push(...steps.map((step) => Number((step * 10 ** decade).toPrecision(3))));
    }
    ticks = ticks.filter((tick) => low <= tick && tick <= high);
    if (ticks.length >= 4) break;
  }
  return ticks;
}

function logScale([low, high], from, to) {
  return (value) => from + ((to - from) * Math.log(value / low)) / Math.log(high / low);
}

// The ranges of size and of value that hold all these points.
function extentOf(points) {
  const least = (pick) => points.reduce((found, point) => Math.min(found, pick(point)), Infinity);
  const most = (pick) => points.reduce((found, point) => Math.max(found, pick(point)), 0);
  const low = least(({ shown: [value, bound] }) => Math.max(bound ?? value, value / WHISKER_REACH));
  const high = most(({ shown: [value, , bound] }) => Math.min(bound ?? value, value * WHISKER_REACH));
  return {
    oneSize: points.every((point) => point.size === points[0].size),
    x: [least((point) => point.size) / 1.4, most((point) => point.size) * 1.4],
    y: [low / 1.15, high * 1.15],
  };
}

class Chart {
  constructor(figure) {
    this.figure = figure;
    this.data = JSON.parse(figure.querySelector("script").textContent);
    this.title = figure.querySelector("figcaption").textContent;
    const label = `${this.title}. Arrow keys read out the values.`;
    this.svg = addSvg(figure, "svg", { tabindex: 0, role: "img", "aria-label": label });
    this.points = [];
  }

  // `view` is "value" or "ratio"; `hidden` is a set of implementations' numbers.
  select(view, hidden) {
    this.view = view;
    this.points = this.data.series
      .filter(([impl]) => !hidden.has(impl))
      .flatMap(([impl, points]) =>
        points.map(([size, value, ratio, text, detail, valueSpan, ratioSpan]) => {
          const [shown, span] = view === "ratio" ? [ratio, ratioSpan] : [value, valueSpan];
          return { impl, size, shown, text, detail, span };
        }),
      )
      .filter((point) => point.shown);
  }

  draw(extent) {
    const width = this.figure.clientWidth || 600;
    this.svg.replaceChildren();
    this.svg.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    this.cursor = null;
    if (!this.points.length) {
      addSvg(this.svg, "text", { x: width / 2, y: HEIGHT / 2, "text-anchor": "middle" }, "Nothing to show");
      return;
    }
    const box = { left: MARGIN.left, right: width - MARGIN.right, top: MARGIN.top, bottom: HEIGHT - MARGIN.bottom };
    const x = logScale(extent.x, box.left, box.right);
    const y = logScale(extent.y, box.bottom, box.top);
    this.drawValueAxis(box, y, extent.y);
    this.drawSizeAxis(box, x);
    if (!extent.oneSize) this.drawCaches(box, x);
    this.cursor = addSvg(this.svg, "path", { class: "cursor", d: `M0 ${box.top}V${box.bottom}`, visibility: "hidden" });
    this.drawSeries(box, extent.oneSize, x, (value) => Math.min(box.bottom, Math.max(box.top, y(value))));
  }

  drawValueAxis(box, y, range) {
    const ratios = this.view === "ratio";
    for (const tick of valueTicks(...range)) {
      addSvg(this.svg, "path", { class: "grid", d: `M${box.left} ${y(tick)}H${box.right}` });
      const text = tick.toLocaleString("en", { maximumSignificantDigits: 3 }) + (ratios ? "×" : "");
      addSvg(this.svg, "text", { x: box.left - 6, y: y(tick) + 4, "text-anchor": "end" }, text);
    }
    const place = { transform: `translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)`, "text-anchor": "middle" };
    addSvg(this.svg, "text", place, ratios ? `ratio to ${this.data.baseline}` : this.data.unit);
  }

  drawSizeAxis(box, x) {
    const centred = (at, y, text) => addSvg(this.svg, "text", { x: at, y, "text-anchor": "middle" }, text);
    const inside = (size) => box.left < x(size) && x(size) < box.right;
    addSvg(this.svg, "path", { class: "grid", d: `M${box.left} ${box.bottom}H${box.right}` });
    const sizes = this.data.sizes.filter(([size]) => inside(size));
    const room = 7 * Math.max(...sizes.map(([, text]) => text.length)) + 8;
    let last = -Infinity;
    for (const [size, text] of sizes) {
      if (x(size) - last < room) continue;
      last = x(size);
      centred(last, box.bottom + 16, text);
    }
    centred((box.left + box.right) / 2, box.bottom + 33, this.data.xTitle);
  }

  drawCaches(box, x) {
    for (const [label, objects] of this.data.caches) {
      const at = x(objects);
      if (at <= box.left || at >= box.right) continue;
      addSvg(this.svg, "path", { class: "cache", d: `M${at} ${box.top}V${box.bottom}` });
      addSvg(this.svg, "text", { x: Math.min(at, box.right - 20), y: box.top - 5, "text-anchor": "middle" }, label);
    }
  }

  drawSeries(box, oneSize, x, y) {
    const impls = [...new Set(this.points.map((point) => point.impl))];
    // Series stand a little apart so that each whisker shows, and well apart with only one size.
    const fan = ((oneSize ? 0.6 : 0.03) * (box.right - box.left)) / Math.max(impls.length, 6);
    for (const impl of [...impls].reverse()) {
      const points = this.points.filter((point) => point.impl === impl);
      for (const point of points) {
        point.x = x(point.size) + fan * (impls.indexOf(impl) - (impls.length - 1) / 2);
        point.y = y(point.shown[0]);
      }
      const group = addSvg(this.svg, "g", { class: `series impl${impl}` });
      const whiskers = points.filter(({ shown }) => shown[1]).map((p) => `M${p.x} ${y(p.shown[1])}V${y(p.shown[2])}`);
      addSvg(group, "path", { class: "whisker", d: whiskers.join("") });
      addSvg(group, "path", { class: "line", d: `M${points.map((p) => `${p.x} ${p.y}`).join("L")}` });
      for (const p of points) addSvg(group, "use", { class: "marker", href: `#marker${impl}`, x: p.x, y: p.y });
    }
  }

  nearest(x, y) {
    const distance = (point) => Math.hypot(4 * (point.x - x), point.y - y);
    return this.points.reduce((best, point) => (best && distance(best) <= distance(point) ? best : point), null);
  }

  // The points at one size, from the top of the chart down.
  column(size) {
    return this.points.filter((point) => point.size === size).sort((a, b) => b.shown[0] - a.shown[0]);
  }

  // The point that is `across` sizes to the right of this one and `down` lines below it.
  neighbour(point, across, down) {
    const step = (list, item, by) => list[list.indexOf(item) + by] ?? item;
    if (down) return step(this.column(point.size), point, down);
    return step(this.points.filter((other) => other.impl === point.impl), point, across);
  }

  // Brings one implementation forward; with null, none.
  emphasise(impl) {
    for (const group of this.svg.querySelectorAll(".series")) {
      group.classList.toggle("dim", impl !== null && !group.classList.contains(`impl${impl}`));
    }
  }

  mark(point) {
    this.emphasise(point ? point.impl : null);
    this.cursor?.setAttribute("visibility", point ? "visible" : "hidden");
    if (point) this.cursor.setAttribute("transform", `translate(${point.x} 0)`);
  }
}
