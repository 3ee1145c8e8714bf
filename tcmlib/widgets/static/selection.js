// One draw of labelled rows and a batch along the score, and the rule's record over all draws.

function render({ model, el }) {
  const { names, scores, right, states, n_labelled: n, n_draws: draws } = model.get("data");
  const [low, high] = [Math.min(...scores.flat()), Math.max(...scores.flat())];
  const margin = 0.03 * (high - low || 1);
  const domain = [low - margin, high + margin];
  const controls = [
    slider(model, "preset", "Preset", shortPercent),
    slider(model, "batch_size", "Batch size", String),
    slider(model, "draw", "Draw", String),
  ];

  return mount({ model, el }, controls, (width) => {
    const [size, draw] = [model.get("batch_size"), position(model, "draw")];
    const state = states[position(model, "preset")][position(model, "batch_size")];
    const chosen = state.chosen[draw].map((row) => n + row);
    const wrong = chosen.filter((row) => !right[draw][row]);
    const plot = chart({
      width, height: width < 480 ? 200 : 250, grid: false, x: { domain, label: "score", format: short }, y: { domain: [0, 2] },
      description: `${chosen.length} of ${size} new rows get the label ${names[1]}, ${wrong.length} of them wrongly.`,
    });
    const shade = { fill: "var(--green)", "fill-opacity": 0.2 };
    const ring = { r: 9, fill: "none", stroke: "currentColor", "stroke-width": 1.5 };
    if (chosen.length) {
      const cut = Math.min(...chosen.map((row) => scores[draw][row]));
      plot.box(cut, domain[1], 0, 1, shade);
      plot.line([cut, cut], [0, 2], "currentColor", { "stroke-width": 1, "stroke-dasharray": "4 3", "data-cut": "" });
    }
    plot.line(domain, [1, 1], "var(--rule)", { "stroke-width": 1 });
    for (const row of range(n + size)) {
      // The golden ratio spreads the rows evenly over the height of their strip.
      const [at, height] = [scores[draw][row], (row < n) + 0.1 + 0.64 * ((row * 0.618) % 1)];
      const shape = marker(right[draw][row], plot.x(at), plot.y(height), row < n ? 3 : 4.5);
      plot.node.append(fill(shape, row < n ? {} : { "data-new": right[draw][row] }, []));
      if (wrong.includes(row)) plot.dot(at, height, "none", { ...ring, "data-ring": "" });
    }
    const heading = (text, height) => plot.label(text, domain[0] + margin / 2, height, { "text-anchor": "start" });
    heading(`${n} rows of known class`, 1.83);
    heading("the batch", 0.83);

    return [
      plot.node,
      legend([
        ...names.map((name, code) => [`truly ${name}`, marker(code, 8, 8, 5)]),
        [`called ${names[1]}`, swatch(shade)],
        ["wrongly", svg("circle", { ...ring, cx: 8, cy: 8, r: 6 })],
      ]),
      tiles(
        tile("listed", `called ${names[1]} here`, String(chosen.length), "var(--green)"),
        tile("wrong", "of them wrong", String(wrong.length), "var(--blue)"),
        tile("false", `mean false share, ${draws} draws`, percent(state.false), "var(--rule)",
          `± ${percent(state.noise)}; at most ${shortPercent(1 - model.get("preset"))} is promised`),
      ),
      note("Over all draws, ", value("empty", percent(state.empty, 0)), " of the batches get no label, and the pooled precision is ",
        value("pooled", percent(state.pooled)), ". The rule never sees the batch's true classes."),
    ];
  });
}
