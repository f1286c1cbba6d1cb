// Expected, actual and heat map side by side. They zoom and scroll as one.

// As shares of the width and the height. Red means past the tolerance.
function firstHotPixel(heatMap) {
  const {naturalWidth: width, naturalHeight: height} = heatMap;
  const context = el("canvas", {width, height}).getContext("2d");
  context.drawImage(heatMap, 0, 0);
  const bytes = context.getImageData(0, 0, width, height).data;
  const pixel = bytes.findIndex((byte, index) => index % 4 === 0 && byte > 0) / 4;
  return [(pixel % width + 0.5) / width, (Math.floor(pixel / width) + 0.5) / height];
}

function differenceView(difference) {
  const picture = (key) => el("img", {src: difference[key], alt: key.replace("_", " ")});
  const heatMap = difference.heat_map && picture("heat_map");
  const contents = new Map([["Expected", picture("expected")], ["Actual", picture("actual")]]);
  if (heatMap) {
    // Shrunk to fit, a heat map may not show a single pixel.
    heatMap.onload = () => {
      const [x, y] = firstHotPixel(heatMap);
      heatMap.after(el("div.ring", {style: `left: ${100 * x}%; top: ${100 * y}%`}));
    };
    contents.set("Heat map, the first difference ringed", heatMap);
    contents.set("Expected | actual", [picture("expected"), picture("actual"), el("div.divider")]);
  }
  const panes = [...contents].map(([title, layers]) =>
    el("div.pane", {tabindex: 0, "aria-label": title, onscroll: follow}, el("div.layers", layers)));

  function follow({target}) {
    for (const pane of panes) {
      pane.scrollTo(target.scrollLeft, target.scrollTop);
    }
    placeDivider();
  }
  // The slider splits what is in view, at any zoom.
  function placeDivider() {
    const pane = panes.at(-1);
    const left = pane.scrollLeft + pane.clientWidth * split.value / 100;
    view.style.setProperty("--split", pane.clientWidth ? `${left}px` : "50%");
  }
  function zoomAround([x, y]) {
    const height = panes[0].offsetHeight;
    view.style.setProperty("--zoom", 2 ** zoom.value);
    factor.textContent = `${Math.round(2 ** zoom.value * 10) / 10}×`;
    for (const pane of panes) {
      pane.style.height = `${height}px`;
      pane.scrollTo(x * pane.scrollWidth - pane.clientWidth / 2,
        y * pane.scrollHeight - pane.clientHeight / 2);
    }
    placeDivider();
  }
  function centre() {
    const {scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight} = panes[0];
    return [(scrollLeft + clientWidth / 2) / scrollWidth, (scrollTop + clientHeight / 2) / scrollHeight];
  }
  function showFirst() {
    zoom.value = Math.log2(heatMap.naturalWidth * 12 / panes[0].clientWidth);
    zoomAround(firstHotPixel(heatMap));
  }

  const zoom = el("input.zoom",
    {type: "range", min: 0, max: 7, step: 0.5, value: 0, oninput: () => zoomAround(centre())});
  const split = el("input.split", {type: "range", value: 50, oninput: placeDivider});
  const factor = el("span.faint", "1×");
  const titles = [...contents.keys()];
  const view = el("div.difference.card.stack.tight", {style: "--zoom: 1; --split: 50%"},
    el("div.row", el("h3", difference.name), el("span.faint", difference.description)),
    el("div.panes", panes.map((pane, index) =>
      el("figure", el("figcaption.faint.small", titles[index]), pane))),
    el("div.row", el("label.row", "Zoom", zoom), factor,
      heatMap && [el("button", {onclick: showFirst}, "Go to the first difference"),
        el("span.grow"), el("label.row", "Split", split)]));
  return view;
}
