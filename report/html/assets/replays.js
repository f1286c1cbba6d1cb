// What replays of a trace have shown: its times, and the outputs that differ.

function timesView({device, before, after}) {
  const optimized = new Map(after.labels);
  const labels = [...before.labels].sort((a, b) => b[1] - a[1]);
  const bar = (time) => el("div.bar", {style: `width: ${Math.round(200 * time / labels[0][1])}px`});
  const spread = ({low, high}) => `${milliseconds(low)} to ${milliseconds(high)}`;
  return [
    el("p.faint", `Medians of ${before.runs} and ${after.runs} replays on ${device}. The middle ` +
      `halves took ${spread(before)} as recorded, and ${spread(after)} optimized. ` +
      "A label's time is its sum over the trace."),
    labels.length > 0 && table(["Label", "As recorded", "Optimized", ""], labels, ([name, time]) => {
      const other = optimized.get(name) ?? 0;
      return [name, milliseconds(time), milliseconds(other), [bar(time), bar(other)]];
    })];
}

function comparisonView({outputs, differing, shortfalls, warnings, first_step: firstStep, shown}) {
  const all = counted(outputs, "output");
  return el("section.comparison.panel.stack.tight",
    el("h2", differing.length ? `${differing.length} of ${all} differ`
      : shortfalls.length ? `Incomplete: no difference in ${all}` : `${all} as expected`),
    shortfalls.map((line) => el("p.bad", line)), warnings.map((line) => el("p.notice", line)),
    firstStep && el("p", firstStep),
    differing.length > shown.length && pagedList(differing, (line) => el("p.faint", line)),
    el("div", shown.map(differenceView)));
}
