// Rows decided against the share of them that is wrong, with a dot for each level.

function render({ model, el }) {
  const { label, decided, wrong } = model.get("data");
  const levels = stopsOf(model, "level");
  const drawn = range(levels.length).filter((at) => wrong[at] !== null);
  const most = 1.08 * Math.max(0.01, ...drawn.map((at) => wrong[at]));
  return mount({ model, el }, [slider(model, "level", label, shortPercent)], (width) => {
    const now = position(model, "level");
    const plot = chart({
      width, height: Math.min(320, Math.max(230, 0.5 * width)),
      x: { domain: [0, most], label: "wrong, of those decided", format: shortPercent },
      y: { domain: [0, 1], label: "rows decided", format: shortPercent },
      description: "The share of rows decided against the share of those that is wrong.",
    });
    // Past the peak, sets come out empty and the curve would double back on itself.
    const rising = drawn.filter((at) => at <= decided.lastIndexOf(Math.max(...decided)));
    plot.line(rising.map((at) => wrong[at]), rising.map((at) => decided[at]), "var(--blue)");
    for (const at of drawn) plot.dot(wrong[at], decided[at], "var(--blue)", { r: 3.5 });
    if (wrong[now] !== null) plot.dot(wrong[now], decided[now], "var(--vermillion)", { r: 7, "data-dot": "" });
    return [
      tiles(
        tile("decided", "decided", percent(decided[now]), "var(--blue)", "of all rows"),
        tile("wrong", "wrong", percent(wrong[now]), "var(--vermillion)", "of those decided"),
        tile("left", "left to a person", percent(1 - decided[now]), "var(--rule)", "of all rows"),
      ),
      plot.node,
      rising.length < drawn.length && note("Dots off the line are at levels so high that fewer rows are decided again."),
    ];
  });
}
