// Keeps a table's headings in view, and shows a cell's interval or reason when it is tapped.

// CSS can stick the headings only to a table that does not scroll sideways; the others' are moved.
function keepHeadingsInView(frames) {
  const follow = () => {
    const moves = frames.map((frame) => {
      const head = frame.querySelector("thead");
      const { top, height } = frame.getBoundingClientRect();
      const room = height - head.offsetHeight;
      return [head, frame.classList.contains("fits") ? 0 : Math.max(0, Math.min(-top, room))];
    });
    for (const [head, by] of moves) head.style.translate = by ? `0 ${by}px` : "";
  };
  const observer = new ResizeObserver(() => {
    const fits = frames.map((frame) => frame.firstElementChild.offsetWidth <= frame.clientWidth);
    frames.forEach((frame, index) => frame.classList.toggle("fits", fits[index]));
    follow();
  });
  for (const frame of frames) {
    observer.observe(frame);
    observer.observe(frame.firstElementChild);
  }
  addEventListener("scroll", follow, { passive: true });
}

function explainTappedCells(root) {
  root.addEventListener("click", (event) => event.target.closest("[title]")?.classList.toggle("explained"));
}
