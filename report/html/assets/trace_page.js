// A trace's report: totals, timeline, findings, and the details of what is selected.

function traceTiles(data) {
  const {before, after, hazards, times, comparison} = data;
  const change = (title, key, note) => {
    const fewer = Math.round(100 * (1 - after[key] / before[key]));
    return tile(title, `${grouped(before[key])} → ${grouped(after[key])}`,
      joined(fewer > 0 && `${fewer}% fewer`, note));
  };
  const timeTile = () => {
    const isNoise = times.before.low <= times.after.high && times.after.low <= times.before.high;
    return tile("GPU time", `${milliseconds(times.before.median)} → ${milliseconds(times.after.median)}`,
      isNoise ? "within the noise" : "beyond the noise");
  };
  const occurrences = hazards.reduce((sum, hazard) => sum + hazard.count, 0);
  return el("div.tiles",
    tile("Hazards", grouped(hazards.length),
      joined(occurrences > 0 && counted(occurrences, "occurrence"),
        data.warnings.length > 0 && counted(data.warnings.length, "warning"),
        data.unanalyzed.length > 0 && `${data.unanalyzed.length} not analyzed`),
      hazards.length ? "bad" : "good"),
    change("Barrier calls", "barrier_calls", `lower bound ${grouped(data.lower_bound)}`),
    change("Dependencies", "dependencies"), change("Layout transitions", "transitions"),
    times && timeTile(),
    comparison && tile("Outputs that differ", grouped(comparison.differing.length),
      `of ${grouped(comparison.outputs)}`, comparison.differing.length ? "bad" : "good"));
}

const layoutText = ({layout, oldLayout}) => oldLayout ? `${oldLayout} → ${layout}` : layout;

class TraceView {
  constructor(data) {
    this.data = data;
    this.tracks = [new Track("As recorded", data.recorded, data, data.times?.before),
      new Track("Optimized", data.optimized, data, data.times?.after)];
    this.details = el("section.details.panel.stack.tight", {"aria-live": "polite"},
      el("p.faint", "Select a command or a barrier on the timeline."));
    this.timeline = new Timeline(data, this.tracks, (track, event) => this.describe(track, event));
    this.chooseFirstView();
    this.tabs = tabs(this.pages());
    const cut = this.tracks.find((track) => track.is_cut);
    this.elements = [
      !data.complete && el("p.notice", "The trace was cut off; this is its whole part."),
      cut && el("p.notice", `The timeline ends in frame ${cut.frame.at(-1)}, after ` +
        `${counted(cut.count, "event")}. report --frames A-B draws later frames.`),
      this.timeline.element, el("div.columns", this.tabs.element, this.details)];
  }

  // The first hazard; or else the second frame, since the first holds the loading.
  chooseFirstView() {
    const [track] = this.tracks;
    const frame = track.frames[Math.min(1, track.frames.length - 1)];
    if (track.length > 100) {
      this.timeline.show(frame.from, frame.to);
    }
    const hazard = this.data.hazards.find(({later}) => later?.event >= 0);
    const advised = this.data.advice.find(({where}) => where?.event >= 0)?.where.event;
    if (hazard) {
      this.timeline.showHazard(hazard);
    } else {
      const {from} = this.timeline.view;
      const like = (event) => advised === undefined ? track.kind[event] > Kind.pass && track.kind[event] < Kind.host
        : track.actor[event] === track.actor[advised];
      const event = track.kind.findIndex((_, each) => track.position[each] >= from && like(each));
      this.timeline.select(track, event >= 0 ? event : advised ?? 0);
    }
    const {view} = this.timeline;
    for (let event = Math.max(view.event, 0); !view.resource && event < track.count; ++event) {
      view.resource = track.touchesOf(event).find(({resource}) => resource)?.resource ?? 0;
    }
  }

  pages() {
    const {hazards, warnings, advice, unanalyzed, times} = this.data;
    const reveal = (event) => this.timeline.reveal(this.tracks[0], event);
    const show = (hazard) => {
      this.timeline.showHazard(hazard);
      this.timeline.canvas.scrollIntoView({block: "nearest"});
    };
    const pages = new Map();
    const add = (title, items, card, lead) => items.length > 0 && pages.set(`${title} (${items.length})`,
      () => [lead && el("p.faint", lead), pagedList(items, card)]);
    add("Hazards", hazards, (hazard) => hazardCard(hazard, reveal, () => show(hazard)));
    add("Warnings", warnings, (warning) => hazardCard(warning, reveal, () => show(warning), "notice"));
    add("Advice", advice, (piece) => adviceCard(piece, reveal),
      "Ranked by the calls saved. The changes belong together, and rest on these frames only.");
    add("Not analyzed", unanalyzed, (entry) => unanalyzedCard(entry, reveal));
    pages.set("Resources", () => this.resourcePage());
    return times ? pages.set("GPU time", () => timesView(times)) : pages;
  }

  resourcePage() {
    const {resources} = this.data;
    const {resource} = this.timeline.view;
    if (resources.length === 1) {
      return el("p.faint", "These frames touch no resource.");
    }
    const history = el("div.history");
    const update = () => {
      const track = this.tracks[form.value];
      this.timeline.showResource(Number(choice.value));
      fill(history, table(["Frame", "Event", "Does", "Part", "Stage (access)", "Layout"],
        track.history(Number(choice.value)), (touch) => [
          track.frame[touch.event],
          link(track.nameOf(touch.event), () => this.timeline.reveal(track, touch.event)),
          modeNames[touch.mode], touch.part, touch.scope, layoutText(touch)]));
    };
    const choice = el("select", {"aria-label": "Resource", onchange: update},
      resources.map(({name, description}, value) =>
        value > 0 && el("option", {value}, `${name} — ${description}`)));
    const form = el("select", {"aria-label": "Track", onchange: update},
      this.tracks.map(({title}, value) => el("option", {value}, title)));
    choice.value = resource || 1;
    update();
    return [el("div.row", choice, form), history];
  }

  describe(track, event) {
    const {pipeline, site} = track.actorOf(event);
    const openResource = (resource) => {
      this.timeline.showResource(resource);
      this.tabs.open("Resources");
    };
    const touchView = (touch) => el("div",
      el("div.row", touch.mode !== Mode[""] && el("span.badge.faint", modeNames[touch.mode]),
        touch.resource ? link(this.data.resources[touch.resource].name, () => openResource(touch.resource))
          : touch.mode === Mode.barrier && "all memory",
        touch.part && el("span", touch.part), el("span.faint", layoutText(touch))),
      el("code.faint", touch.scope));
    const place = track.kind[event] === Kind.host ? ""
      : `submission ${track.serial[event]}` +
        (track.kind[event] === Kind.submit ? "" : `, command ${track.command[event] + 1}`);
    fill(this.details,
      el("div.row", el("h2", track.nameOf(event)), el("code", site)),
      el("p.faint", joined(track.title, `frame ${track.frame[event]}`, track.lanes[track.lane[event]],
        place, pipeline && `pipeline "${pipeline}"`)),
      track.touchesOf(event).map(touchView));
  }
}

function tracePage(data) {
  return [
    el("header.row", el("h1", data.name), el("span.faint", joined(data.program, data.device))),
    traceTiles(data), data.comparison && comparisonView(data.comparison), new TraceView(data).elements];
}
