// A suite's report: the failures first, each with its pictures and its timeline.

const outcomeTints = {passed: "good", skipped: "notice", "failed-as-expected": "notice"};
const tintOf = ({outcome}) => outcomeTints[outcome] ?? "bad";

const outcomeText = ({outcome}) => outcome.replaceAll("-", " ");
const gapsOf = ({unanalyzed}) => unanalyzed > 0 ? "not all analyzed" : "";

function caseView(each, isOpen) {
  const body = el("div.stack");
  const build = () => body.hasChildNodes() || fill(body,
    el("p.faint", each.device),
    each.messages.length > 0 && el("pre", each.messages.join("\n")),
    each.differences.length > 0 && el("div", each.differences.map(differenceView)),
    each.timeline && new TraceView(JSON.parse(each.timeline)).elements);
  const view = el("details.case.panel", {ontoggle: build},
    el("summary",
      each.thumbnail ? el("img.thumbnail", {src: each.thumbnail, alt: ""}) : el("span.thumbnail"),
      el("strong", each.name), el(`span.badge.${tintOf(each)}`, outcomeText(each)),
      gapsOf(each) && el("span.badge.notice", gapsOf(each)),
      el("span.grow"), el("span.faint", `${each.seconds.toFixed(1)} s`)),
    body);
  if (isOpen) {
    build();
    view.open = true;
  }
  return view;
}

function suitePage(data) {
  const rank = (each) => ["bad", "notice", "good"].indexOf(tintOf(each));
  const cases = [...data.cases].sort((a, b) => rank(a) - rank(b));
  const count = (outcome) => cases.filter((each) => each.outcome === outcome).length;
  const failures = cases.filter((each) => tintOf(each) === "bad").length;
  const list = el("div.stack.tight");
  const update = () => {
    const shown = cases.filter((each) =>
      hasWords(`${each.name} ${each.outcome} ${gapsOf(each)}`, filter.value));
    const opened = shown.slice(0, 3).filter((each) => tintOf(each) === "bad");
    fill(list, pagedList(shown, (each) => caseView(each, opened.includes(each)), "div.stack.tight"),
      shown.length === 0 && el("p.faint", "No case has these words."));
  };
  const filter = el("input",
    {type: "search", placeholder: "Name or outcome", "aria-label": "Filter the cases", oninput: update});
  update();
  return [
    el("header.row", el("h1", data.name), el("span.faint.grow", counted(cases.length, "case")), filter),
    el("div.tiles", tile("Passed", count("passed"), "", "good"),
      tile("Failed", failures, "", failures ? "bad" : "plain"), tile("Skipped", count("skipped")),
      tile("Failed as expected", count("failed-as-expected")),
      cases.some(gapsOf) && tile("Not all analyzed", cases.filter(gapsOf).length, "see their messages", "notice")),
    list];
}
