// A preset for each class and a cost ratio over the ROC convex hull, and the score histograms.

const CASES = [
  "The isometrics meet on the hull. One threshold meets both presets exactly.",
  "The isometrics meet below the hull. One threshold meets both presets, with some to spare.",
  "The isometrics meet above the hull. Each class needs a threshold of its own, and the rows between the two are left unclassified.",
];
const PRESETS = ["negative_preset", "positive_preset"];

function rocPlane(width, { curve, hull }, lines, outcome, isSplit) {
  const unit = (label) => ({ domain: [0, 1], label, format: short, room: 28 });
  const plot = chart({
    width, aspect: 1, x: unit("false positive rate"), y: unit("true positive rate"),
    description: "The ROC curve, its convex hull, and the isometric of each class with the point at which it stops.",
  });
  plot.area([...hull[0], 1], [...hull[1], 0], { fill: "currentColor", "fill-opacity": 0.05 });
  plot.line(...curve, "var(--grey)", { "stroke-width": 1 });
  plot.line(...hull, "currentColor", { "stroke-width": 2 });
  if (isSplit) {
    // The stretch of the hull whose rows neither class takes.
    const corners = hull[0].map((fpr, i) => [fpr, hull[1][i]]);
    const [to, from] = [0, 1].map((code) => [outcome.fpr[code], outcome.tpr[code]]);
    const along = ([fpr, tpr]) => fpr + tpr;
    const gap = [from, ...corners.filter((at) => along(at) > along(from) && along(at) < along(to)), to];
    plot.line(gap.map(([fpr]) => fpr), gap.map(([, tpr]) => tpr), "var(--grey)", { "stroke-width": 9, opacity: 0.55 });
  }
  lines.forEach((line, code) => plot.line(...line, CLASS_COLOURS[code], { "stroke-dasharray": code ? "none" : "7 4" }));
  for (const code of [0, 1]) {
    if (outcome.met[code]) plot.node.append(marker(code, plot.x(outcome.fpr[code]), plot.y(outcome.tpr[code]), code ? 5.5 : 7.5));
  }
  return plot.node;
}

function scoreHistograms(width, { edges, counts, classes }, { always, sometimes }, isSplit) {
  const top = 1.2 * Math.max(...counts.flat());
  const plot = chart({
    width, aspect: 0.62,
    x: { domain: [edges[0], edges.at(-1)], label: "score", format: short },
    y: { domain: [0, top], label: "rows", format: short, whole: true, room: 28 },
    description: "Histograms of the scores of the two classes, with the scores at which each class is predicted.",
  });
  const score = (share) => edges[0] + share * (edges.at(-1) - edges[0]);
  const band = (from, to, bottom, fill, opacity) =>
    plot.box(score(Math.min(from, to)), score(Math.max(from, to)), bottom * top, top, { fill, "fill-opacity": opacity });
  if (isSplit) {
    band(always[0], always[1], 0, "var(--grey)", 0.13);
    band(sometimes[0], sometimes[1], 0, "var(--grey)", 0.3);
  }
  histograms(plot, edges, counts);
  for (const code of [0, 1]) {
    band(code, always[code], 0.89, CLASS_COLOURS[code], 0.55);
    band(always[code], sometimes[code], 0.89, CLASS_COLOURS[code], 0.2);
    plot.line([score(always[code]), score(always[code])], [0, top], CLASS_COLOURS[code], { "stroke-width": 1.5 });
    const text = `say ${classes[code]}`;
    if (Math.abs(plot.x(score(always[code])) - plot.x(score(code))) > 6.5 * text.length) {
      plot.label(text, score((code + always[code]) / 2), 0.945 * top, { class: "", dy: 4 });
    }
  }
  return plot.node;
}

function render({ model, el }) {
  const data = model.get("data");
  const example = (index) => data.examples[position(model, "cost_ratio")][index];
  const buttons = CASES.map((_, index) => {
    const button = html("button", { type: "button" }, `Case ${index + 1}`);
    button.addEventListener("click", () =>
      choose(model, { negative_preset: example(index)[0], positive_preset: example(index)[1] }));
    return button;
  });
  const controls = [
    ...PRESETS.map((name, code) => slider(model, name, `Preset: ${data.classes[code]}`, shortPercent)),
    slider(model, "cost_ratio", "Cost ratio, FP to FN", short),
    html("div", { class: "tcm-buttons" }, "Jump to", buttons),
  ];
  PRESETS.forEach((_, code) => (controls[code].querySelector("input").style.accentColor = CLASS_COLOURS[code]));
  controls[2].querySelector("input").style.accentColor = "var(--grey)";

  return mount({ model, el }, controls, (full) => {
    const width = panelWidth(full, 270, 2);
    const [cost, ...presets] = ["cost_ratio", ...PRESETS].map((name) => position(model, name));
    const here = (cube) => cube[cost][presets[0]][presets[1]];
    const outcome = data.outcomes[here(data.states)];
    const which = here(data.cases);
    buttons.forEach((button, index) => {
      button.disabled = !example(index);
      button.setAttribute("aria-pressed", which === index + 1);
    });

    const lost = data.classes.filter((_, code) => !outcome.met[code]);
    const story = lost.length
      ? `No point of the hull reaches the preset for ${lost.join(" or ")}, so no row is given that label.`
      : CASES[which - 1];
    const lines = presets.map((preset, code) => data.lines[code][cost][preset]);
    const measure = model.get("cost_ratio") === 1 ? "precision" : "weighted precision";
    return [
      tiles(
        data.classes.map((name, code) => tile(`achieved-${code}`, name, percent(outcome.achieved[code]), CLASS_COLOURS[code], measure)),
        tile("unclassified", "unclassified", percent(outcome.left), "var(--grey)", "of these rows"),
      ),
      panels(
        panel(width, rocPlane(width, data, lines, outcome, which === 3)),
        panel(width, scoreHistograms(width, data, outcome, which === 3),
          html("div", { class: "tcm-story" }, value("case", `Case ${which}`), `. ${story}`)),
      ),
      legend([
        ["ROC curve", lineKey("var(--grey)", { "stroke-width": 1 })],
        ["hull", lineKey("currentColor")],
        ...data.classes.map((name, code) => [`${name} isometric`, lineKey(CLASS_COLOURS[code], { "stroke-dasharray": code ? "none" : "6 3" })]),
        ...histogramKeys(data.classes.map((name) => `${name} rows`)),
        ["unclassified (paler: by a coin toss)", swatch({ fill: "var(--grey)", "fill-opacity": 0.4 })],
      ]),
    ];
  });
}
