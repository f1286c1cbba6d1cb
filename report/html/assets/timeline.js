// A timeline's view and selection, moved by keyboard and pointer.

const timelineKeys = "← → step · B next barrier · H next hazard · W next wait · S its signal · " +
  "↑ ↓ other track · Page Up/Down frame · / find · + − 0 zoom · drag to pan, Ctrl+wheel to zoom";

class Timeline {
  // `page` is the TraceView around it.
  constructor(data, tracks, page) {
    Object.assign(this, {data, tracks, page, length: Math.max(tracks[0].length, 1)});
    this.view = {from: 0, to: this.length, track: tracks[0], event: -1, resource: 0, hazard: null};
    this.canvas = el("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": `Timeline. ${timelineKeys}`,
      onkeydown: (event) => this.pressKey(event),
      onpointerdown: (event) => this.pressPointer(event),
      onmousemove: (event) => this.nameEventAt(event.offsetX, event.offsetY),
      onwheel: (event) => this.turnWheel(event),
    });
    this.painter = new TimelinePainter(this.canvas, data, tracks, this.view);
    new ResizeObserver(() => this.repaint()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.repaint());
    const swatch = (color, name) => el("span.faint.small",
      el("span.swatch", {style: `background: var(--${color})`}), name);
    const button = (text, label, onclick) => el("button", {onclick, "aria-label": label}, text);
    this.element = el("section.panel.stack.tight",
      el("div.row", el("h2", "Timeline"), page.search.element, el("span.grow"),
        button("−", "Zoom out", () => this.zoom(2)), button("+", "Zoom in", () => this.zoom(0.5)),
        button("All", "Show all", () => this.show(0, this.length))),
      this.canvas,
      el("div.row", swatch("barrier", "barrier call"), swatch("other-barrier", "other barrier"),
        ["pass", "draw", "dispatch", "transfer", "wait"].map((name) => swatch(name, name)),
        swatch("link", "read"), swatch("ink", "write")),
      el("p.faint.small", timelineKeys));
  }

  repaint() {
    if (this.canvas.clientWidth > gutter) {
      this.painter.paint();
    }
  }

  show(from, to) {
    const width = clamp(to - from, Math.min(8, this.length), this.length);
    this.view.from = clamp((from + to - width) / 2, 0, this.length - width);
    this.view.to = this.view.from + width;
    this.repaint();
  }

  pan(distance) { this.show(this.view.from + distance, this.view.to + distance); }

  // Around the selection if that is in view, and else around the middle.
  zoom(factor, around) {
    const {from, to, track, event} = this.view;
    const selected = event >= 0 ? track.middle(event) : -1;
    around ??= selected >= from && selected <= to ? selected : (from + to) / 2;
    this.show(around + (from - around) * factor, around + (to - around) * factor);
  }

  select(track, wanted) {
    if (track.count === 0) {
      return;
    }
    const event = clamp(wanted, 0, track.count - 1);
    const {from, to} = Object.assign(this.view, {track, event});
    const middle = track.middle(event);
    this.pan(middle < from || middle > to ? middle - (from + to) / 2 : 0);
    this.page.describe(track, event);
  }

  // From a list, so the event may be far away and too small to see.
  reveal(track, event) {
    if (this.view.to - this.view.from > 300) {
      this.show(track.middle(event) - 50, track.middle(event) + 50);
    }
    this.select(track, event);
    this.scrollToSelection();
  }

  // A tall timeline may reach out of the window, or lie under the card of a hazard.
  scrollToSelection() {
    const {track, event} = this.view;
    const {title, lanes} = this.painter.rows.get(track);
    const {top} = this.canvas.getBoundingClientRect();
    const bottom = top + (lanes[track.lane[event]] ?? lanes[0]).channel + 8;
    const tooLow = bottom - (innerHeight - this.page.dock.offsetHeight);
    scrollBy(0, Math.max(tooLow, Math.min(top + title - 70, 0)));
  }

  // Going back returns to where it started, though a barrier may have no twin.
  switchTo(other) {
    const {track, event} = this.view;
    if (other !== track) {
      const isBack = this.lastSwitch?.track === track && this.lastSwitch.to === event;
      const twin = isBack ? this.lastSwitch.from : event >= 0 ? track.twinOf(event, other) : 0;
      this.select(other, twin ?? other.firstFrom(track.position[event]));
      this.lastSwitch = {track: other, from: event, to: this.view.event};
    }
  }

  showResource(resource) {
    this.view.resource = resource;
    this.repaint();
  }

  showHazard(hazard) {
    const [track] = this.tracks;
    const events = [hazard.earlier?.event, hazard.later?.event].filter((event) => event >= 0);
    Object.assign(this.view, {hazard, resource: hazard.resource});
    if (events.length) {
      const [from, to] = [track.position[events[0]], track.end(events.at(-1))];
      const margin = Math.max((to - from) / 4, 20);
      this.show(from - margin, to + margin);
      this.select(track, events.at(-1));
    }
  }

  pressKey(press) {
    const {track, event} = this.view;
    const step = press.shiftKey ? -1 : 1;
    const toEvent = (wanted) => wanted >= 0 && this.select(track, wanted);
    const toFrame = (by) => this.select(track,
      firstWhere(track.count, (each) => track.frame[each] >= (track.frame[event] ?? 0) + by));
    const action = {
      arrowleft: () => this.select(track, event - 1),
      arrowright: () => this.select(track, event < 0 ? track.firstFrom(this.view.from) : event + 1),
      arrowup: () => this.switchTo(this.tracks[0]),
      arrowdown: () => this.switchTo(this.tracks[1]),
      pageup: () => toFrame(-1),
      pagedown: () => toFrame(1),
      home: () => this.select(track, 0),
      end: () => this.select(track, track.count),
      b: () => toEvent(step > 0 ? track.kind.indexOf(Kind.barrier, event + 1)
        : track.kind.lastIndexOf(Kind.barrier, Math.max(event - 1, 0))),
      w: () => toEvent((step > 0 ? track.waits.find((wait) => wait.event > event)
        : track.waits.findLast((wait) => wait.event < event))?.event),
      s: () => toEvent(track.waitsAt.get(event)?.find(({signal}) => signal >= 0)?.signal),
      h: () => this.page.stepToHazard(step),
      escape: () => this.page.closeCard(),
      "/": () => this.page.search.input.select(),
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.show(0, this.length),
    }[press.key.toLowerCase()];
    if (action && !press.ctrlKey && !press.metaKey && !press.altKey) {
      press.preventDefault();
      action();
      (this.view.track !== track || this.view.event !== event) && this.scrollToSelection();
    }
  }

  pressPointer(press) {
    const {canvas, painter, view} = this;
    const inOverview = press.offsetY < 16;
    let [lastX, dragged] = [press.offsetX, inOverview];
    const move = ({offsetX}) => {
      dragged ||= Math.abs(offsetX - press.offsetX) > 3;
      const share = (offsetX - gutter) / (canvas.clientWidth - gutter);
      this.pan(inOverview ? share * this.length - (view.from + view.to) / 2
        : (lastX - offsetX) / painter.scale);
      lastX = offsetX;
    };
    move(press);
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = move;
    canvas.onpointerup = canvas.onpointercancel = () => {
      canvas.onpointermove = null;
      dragged || this.selectAt(press.offsetX, press.offsetY);
    };
  }

  // A barrier has no width, so it takes the pixels beside it.
  eventsAt(x, y) {
    const {painter} = this;
    const [track, {lanes}] = [...painter.rows].findLast(([, row], index) => index === 0 || row.title <= y);
    const lane = lanes.findIndex((row) => y < row.y + row.height + 5);
    const position = painter.positionAt(x);
    const reach = Math.min(5 / painter.scale, 0.3);
    const [barriers, work] = [[], []];
    for (let event = track.firstFrom(position - 1); track.position[event] <= position + reach; ++event) {
      if (track.lane[event] === lane || lane < 0) {
        const isWork = track.isWork(event);
        if (Math.abs(track.middle(event) - position) <= (isWork ? 0.5 : reach)) {
          (isWork ? work : barriers).push(event);
        }
      }
    }
    return {track, found: barriers.length ? barriers : work};
  }

  nameEventAt(x, y) {
    const {painter, view} = this;
    const {track, found} = this.eventsAt(x, y);
    const position = painter.positionAt(x);
    const layouts = y >= painter.rows.get(track).resource &&
      track.layoutsAfter(track.firstFrom(position) - 1, view.resource);
    this.canvas.title = layouts || found.slice(0, 12).map((event) =>
      joined(track.nameOf(event), track.actorOf(event).site)).join("\n");
  }

  // Those at one place come in turn.
  selectAt(x, y) {
    const {view} = this;
    const {track, found} = this.eventsAt(x, y);
    if (found.length) {
      this.select(track, found.find((event) => track === view.track && event > view.event &&
        found.includes(view.event)) ?? found[0]);
    }
  }

  turnWheel(turn) {
    if (turn.ctrlKey || turn.metaKey) {
      this.zoom(1.003 ** turn.deltaY, this.painter.positionAt(turn.offsetX));
    } else if (Math.abs(turn.deltaX) > Math.abs(turn.deltaY)) {
      this.pan(turn.deltaX / this.painter.scale);
    } else {
      return;
    }
    turn.preventDefault();
  }
}
