// Follows the layout of each mip, layer and aspect of one image through its history.

const unknownLayout = "not touched";

// One mip of one aspect. Layers that every touch treats alike share a cell.
class LayoutRow {
  constructor(aspect, mip, cuts) {
    Object.assign(this, {aspect, mip, cuts, cells: cuts.slice(1).map(() => unknownLayout)});
  }

  // `next(layout)` gives the new layout of each cell that the range covers.
  update({aspects, firstMip, mips, firstLayer, layers}, next) {
    const [flag, name] = this.aspect;
    const isNamed = aspects & flag || (name.startsWith("Plane") && aspects === 1);
    if (!isNamed || this.mip < firstMip || this.mip >= firstMip + mips) {
      return;
    }
    const first = firstWhere(this.cells.length, (cell) => this.cuts[cell] >= firstLayer);
    for (let cell = first; cell < this.cells.length && this.cuts[cell] < firstLayer + layers; ++cell) {
      this.cells[cell] = next(this.cells[cell]);
    }
    this.known = null;
  }

  get text() { return this.known ??= runsText("layer", this.cells, (cell) => this.cuts[cell]); }
}

// "General", or "mip 0 General, mips 1-4 ShaderReadOnly". Value `index` starts at `start(index)`.
function runsText(noun, values, start = (index) => index) {
  const firsts = [...values.keys()].filter((index) => values[index] !== values[index - 1]);
  return firsts.length === 1 ? values[0] : firsts.map((first, run) => {
    const [from, to] = [start(first), start(firsts[run + 1] ?? values.length) - 1];
    const value = values[first].includes(",") ? `(${values[first]})` : values[first];
    return `${from === to ? `${noun} ${from}` : `${noun}s ${from}-${to}`} ${value}`;
  }).join(", ");
}

// Each band starts at an event, and has a text and a stripe for each mip of each aspect.
function layoutBands(image, history, startsLate) {
  const touches = history.filter(({layout}) => layout);
  const edges = touches.flatMap(({range}) => [range.firstLayer, range.firstLayer + range.layers]);
  const cuts = [...new Set([0, image.layers, ...edges])].filter((cut) => cut <= image.layers)
    .sort((a, b) => a - b);
  const byAspect = image.aspects.map((aspect) =>
    Array.from({length: image.mips}, (_, mip) => new LayoutRow(aspect, mip, cuts)));
  const rows = byAspect.flat();
  if (startsLate) {
    for (const {range, layout, oldLayout} of touches) {
      rows.forEach((row) => row.update(range, (was) => was === unknownLayout ? oldLayout || layout : was));
    }
  } else {
    rows.forEach((row) => row.cells.fill(image.initial_layout));
  }
  const bands = [];
  // Only a transition changes a layout: an access in another one is a hazard.
  for (const {event, mode, range, layout} of touches) {
    if (mode === Mode.transition) {
      rows.forEach((row) => row.update(range, () => layout));
    } else if (bands.length > 0) {
      continue;
    }
    const texts = byAspect.map((mips) => runsText("mip", mips.map((row) => row.text)));
    const text = new Set(texts).size === 1 ? texts[0]
      : texts.map((each, aspect) => `${image.aspects[aspect][1]}: ${each}`).join("; ");
    if (text !== bands.at(-1)?.text) {
      bands.push({event, text, stripes: rows.map((row) => row.text)});
    }
  }
  return bands;
}
