// The figure as a widget. For as long as it shows, its static twin in the output above is hidden.

export default {
  render({ model, el }) {
    const dispose = render({ model, el });
    el.append(html("style", {}, `[data-twin="${model.get("data").twin}"] { display: none; }`));
    return dispose;
  },
};
