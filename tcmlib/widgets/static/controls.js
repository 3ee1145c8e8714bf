// Controls. Each is bound to a trait, whose possible values are `data.stops[name]`.

const stopsOf = (model, name) => model.get("data").stops[name];
const position = (model, name) => stopsOf(model, name).indexOf(model.get(name));

function choose(model, values) {
  for (const [name, value] of Object.entries(values)) {
    model.set(name, typeof value === "number" ? nearest(stopsOf(model, name), value) : value);
  }
  model.save_changes();
}

function control(model, name, text, input, update, output = null) {
  // With autocomplete, Back would put the control's last value over a figure drawn for another.
  fill(input, { autocomplete: "off", "aria-label": text, name }, []);
  model.on(`change:${name}`, update);
  update();
  const heading = html("span", {}, html("span", {}, text), output);
  return html("label", { class: `tcm-control tcm-${input.localName}` }, heading, input);
}

function slider(model, name, text, format) {
  const stops = stopsOf(model, name);
  const step = Number((stops[1] - stops[0] || 1).toPrecision(9));
  // The input holds the value itself where the stops are evenly spaced, and its position elsewhere.
  const even = stops.every((stop, index) => Math.abs(stop - stops[0] - index * step) < 1e-9 * step);
  const marks = even ? stops : range(stops.length);
  const input = html("input", { type: "range", min: marks[0], max: marks.at(-1), step: even ? step : 1 });
  const output = html("b", { "data-value": name });
  input.addEventListener("input", () =>
    choose(model, { [name]: stops[marks.indexOf(nearest(marks, input.valueAsNumber))] }),
  );
  const update = () => {
    input.value = marks[position(model, name)];
    output.textContent = format(model.get(name));
    input.setAttribute("aria-valuetext", output.textContent);
  };
  return control(model, name, text, input, update, output);
}

const significanceSlider = (model, name = "significance") =>
  slider(model, name, "Significance level ε", level);

// Null when there is nothing to choose.
function picker(model, name, text, format = String) {
  const stops = stopsOf(model, name);
  if (stops.length < 2) return null;
  const select = html("select", {}, stops.map((stop) => html("option", { value: stop }, format(stop))));
  select.addEventListener("change", () => choose(model, { [name]: select.value }));
  return control(model, name, text, select, () => (select.value = model.get(name)));
}
