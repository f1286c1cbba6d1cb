// Draws the part of a timeline that is in view. Zoomed out, it draws each pixel column once.

const gutter = 118;
// Deeper labels share the last row, where the innermost lies on top.
const labelRows = 8;
const labelHeight = 16;
const bandHeight = 20;

const layoutHues = new Map();

// Pale enough for text. Each new layout takes a hue far from those before it.
function layoutColor(layout) {
  layoutHues.has(layout) || layoutHues.set(layout, 215 + 137 * layoutHues.size);
  return ["Undefined", unknownLayout].includes(layout) ? "#8882" : `hsl(${layoutHues.get(layout)} 70% 55% / 0.28)`;
}

class TimelinePainter {
  // `view` has from, to, resource, hazard, and the selection: track and event.
  constructor(canvas, data, tracks, view) {
    Object.assign(this, {canvas, data, tracks, view, context: canvas.getContext("2d")});
    let y = 16;
    const take = (height) => (y += height) - height;
    this.rows = new Map(tracks.map((track, index) => {
      const title = take(22);
      take(index === 0 && data.hazards.length + data.warnings.length ? 30 : 2);
      const depths = track.lanes.map(() => 0);
      for (const [lane, depth] of track.spans) {
        depths[lane] = clamp(depth, depths[lane], labelRows);
      }
      const lanes = depths.map((depth, lane) => {
        const labels = take(depth * labelHeight);
        const [height, gap] = lane === 0 ? [10, 14] : [24, 25];
        const y = take(height + gap) + 3;
        return {labels, height, y, channel: y + height + gap - 7};
      });
      return [track, {title, lanes, resource: take(bandHeight + 18)}];
    }));
    this.height = y - 6;
    canvas.style.height = `${this.height}px`;
  }

  get scale() { return (this.canvas.clientWidth - gutter) / (this.view.to - this.view.from); }
  x(position) { return gutter + (position - this.view.from) * this.unit; }
  positionAt(x) { return this.view.from + (x - gutter) / this.scale; }

  paint() {
    const {canvas, context} = this;
    this.width = canvas.clientWidth;
    this.unit = this.scale;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    const colors = {};
    this.color = (name) => colors[name] ??= style.getPropertyValue(`--${name}`);
    this.paintNames();
    this.paintOverview();
    context.beginPath();
    context.rect(gutter - 4, 0, this.width, this.height);
    context.clip();
    for (const track of this.tracks) {
      this.paintFrames(track);
      this.paintSpans(track);
      this.paintWork(track);
      this.paintBarriers(track);
      this.paintWaits(track);
      this.paintResource(track);
    }
    this.data.hazards.forEach((hazard) => this.paintHazard(hazard, "bad"));
    this.data.warnings.includes(this.view.hazard) && this.paintHazard(this.view.hazard, "notice");
    this.paintSelection();
  }

  box(color, x, y, width, height) {
    this.context.fillStyle = this.color(color);
    this.context.fillRect(x, y, width, height);
  }

  // Cut to fit between two x, or left out. The last `tail` letters stay, where there is room.
  text(text, color, left, right, y, weight = 400, tail = 0) {
    const x = left < gutter && right > gutter ? gutter + 3 : left;
    const room = Math.min(right, this.width) - x;
    if (room < 24) {
      return;
    }
    this.context.font = `${weight} 12px system-ui, sans-serif`;
    const width = this.context.measureText(text).width;
    const letters = Math.max(Math.floor(text.length * room / width) - 2 - tail, 1);
    this.context.fillStyle = this.color(color);
    this.context.fillText(width <= room ? text : `${text.slice(0, letters)}…${text.slice(text.length - tail)}`, x, y);
  }

  isVisible(from, to) { return to >= this.view.from && from <= this.view.to; }

  paintNames() {
    const name = (text, color, y, weight) => this.text(text, color, 0, gutter - 8, y, weight, 5);
    for (const [track, {title, lanes, resource}] of this.rows) {
      this.box("line", 0, title, this.width, 1);
      name(track.title, "ink", title + 12, 700);
      lanes.forEach(({y, height}, lane) => name(track.lanes[lane], "faint", y + height / 2));
      name(this.data.resources[this.view.resource].name, "link", resource + 7 + bandHeight / 2);
    }
  }

  paintOverview() {
    const {length} = this.tracks[0];
    const x = (position) => gutter + (this.width - gutter) * clamp(position / length, 0, 1);
    this.box("sunken", gutter, 2, this.width, 8);
    this.box("host", x(this.view.from), 2, Math.max(x(this.view.to) - x(this.view.from), 3), 8);
    for (const {later} of this.data.hazards) {
      if (later?.event >= 0) {
        this.box("bad", x(this.tracks[0].position[later.event]) - 1, 0, 2, 12);
      }
    }
  }

  paintFrames(track) {
    const {title, resource} = this.rows.get(track);
    for (const {number, from, to, calls} of track.frames) {
      if (this.isVisible(from, to) && (to - from) * this.unit > 6) {
        const time = track.frameTimes[number - track.first_frame];
        this.box("line", this.x(from), title, 1, resource + bandHeight + 18 - title);
        this.text(joined(`frame ${number}`, counted(calls, "barrier call"), time && milliseconds(time)),
          "faint", this.x(from) + 5, this.x(to) - 4, title + 12);
      }
    }
  }

  paintSpans(track) {
    const {lanes} = this.rows.get(track);
    for (const [lane, depth, from, to, name] of track.spans) {
      const [left, right] = [this.x(from) + 1, this.x(to) - 1];
      if (!this.isVisible(from, to) || right - left < 1) {
        continue;
      }
      if (depth === 0) {
        this.box("pass", left, lanes[lane].y + 8, right - left, 8);
        continue;
      }
      const y = lanes[lane].labels + (Math.min(depth, labelRows) - 1) * labelHeight;
      const label = this.data.texts[name];
      const time = track.labelTimes.get(label);
      this.box("label", left, y, right - left, labelHeight - 1);
      this.text(joined(label, time && `Σ ${milliseconds(time)}`), "ink", left + 4, right, y + 8);
    }
  }

  // Calls `paint(event, x, row)` for the events in view that `wanted` takes, one for each pixel.
  forEachVisible(track, wanted, paint) {
    const {lanes} = this.rows.get(track);
    const lastPixels = [];
    const end = track.firstFrom(this.view.to + 1);
    for (let event = track.firstFrom(this.view.from - 1); event < end; ++event) {
      const [kind, lane] = [track.kind[event], track.lane[event]];
      const x = Math.round(this.x(track.position[event]));
      if (wanted(kind) && lastPixels[lane] !== x) {
        lastPixels[lane] = x;
        paint(event, x, lanes[lane]);
      }
    }
  }

  paintWork(track) {
    const gap = this.unit > 4 ? Math.min(this.unit / 5, 4) : 0;
    this.forEachVisible(track, (kind) => kind > Kind.submit, (event, x, {y, height}) => {
      const kind = track.kind[event];
      const color = kind === Kind.host && track.waitsAt.has(event) ? "wait" : kindNames[kind];
      this.box(color, x + gap, y, Math.max(Math.ceil(this.unit - 2 * gap), 1), height);
      if (kind !== Kind.host && this.unit > 60) {
        const {what, pipeline} = track.actorOf(event);
        this.text(pipeline || what.replace(/ of .*| operation$/, ""),
          kind === Kind.pass ? "ink" : "panel", x + gap + 4, x + this.unit - gap, y + height / 2);
      }
    });
  }

  paintBarriers(track) {
    const width = this.unit > 14 ? 4 : 2;
    this.forEachVisible(track, (kind) => kind === Kind.submit && this.unit > 2, (_, x, {y, height}) =>
      this.box("faint", x - 3, y + height + 2, 6, 3));
    for (const wanted of [Kind["other-barrier"], Kind.barrier]) {
      // Where they would hide the work, they become a strip above it.
      this.forEachVisible(track, (kind) => kind === wanted, (_, x, {y, height}) =>
        this.box(kindNames[wanted], x - width / 2, y - 3, width, this.unit > 3 ? height + 6 : 12));
    }
    this.unit > 11 && this.paintCallCounts(track);
  }

  // Calls that stand back to back share one line, so their number goes below it.
  paintCallCounts(track) {
    this.forEachVisible(track, (kind) => kind === Kind.barrier, (first, x, {y, height}) => {
      let calls = 0;
      for (let event = first; track.position[event] === track.position[first]; ++event) {
        calls += track.kind[event] === Kind.barrier && track.lane[event] === track.lane[first];
      }
      if (calls > 1) {
        this.context.font = "600 10px system-ui, sans-serif";
        this.context.fillStyle = this.color("notice");
        this.context.fillText(calls, x - this.context.measureText(calls).width / 2, y + height + 11);
      }
    });
  }

  // An arrow from the end of what signals to what waits. Zoomed out, only some are drawn.
  paintWaits(track) {
    const {lanes} = this.rows.get(track);
    const selected = track === this.view.track ? this.view.event : -1;
    const lastPixels = new Map();
    for (const wait of track.waits) {
      const x = this.x(track.middle(wait.event));
      const isChosen = selected >= 0 && (wait.event === selected || wait.signal === selected);
      const pair = track.lane[wait.event] * lanes.length + (track.lane[wait.signal] ?? 0);
      const ends = [track.middle(wait.event), wait.signal < 0 ? -1 : wait.from];
      const isCrowded = x - lastPixels.get(pair) < 12 && x !== lastPixels.get(pair);
      if (!isChosen && (isCrowded || !ends.some((end) => this.isVisible(end, end)))) {
        continue;
      }
      lastPixels.set(pair, x);
      const to = lanes[track.lane[wait.event]];
      const [from, fromX] = wait.signal < 0 ? [to, x - 24] : [lanes[track.lane[wait.signal]], this.x(wait.from)];
      this.paintWait(from, fromX - 2, to, x, wait.is_met ? "wait" : "bad", isChosen);
    }
  }

  paintWait(from, fromX, to, toX, color, isChosen) {
    const {context} = this;
    const [tip, back] = to.y > from.y ? [to.y - 1, -7] : [to.y + to.height + 1, 7];
    context.strokeStyle = context.fillStyle = this.color(color);
    context.lineWidth = isChosen ? 3 : 1;
    const [x1, x2] = [fromX, toX].map((x) => Math.round(clamp(x, 0, this.width + 20)) + 0.5);
    context.stroke(new Path2D(`M${x1} ${from.y + from.height} V${from.channel + 0.5} H${x2} V${tip + back}`));
    context.fill(new Path2D(`M${x2} ${tip} l-4 ${back} h8 z`));
  }

  // A stripe for each mip, in the colour of its layout.
  paintLayouts(track, y) {
    const bands = track.bandsOf(this.view.resource);
    bands.forEach(({event, text, stripes}, index) => {
      const [from, to] = [track.position[event], track.position[bands[index + 1]?.event] ?? track.length];
      const [left, right] = [this.x(from), this.x(to) - 1];
      if (this.isVisible(from, to) && right > left) {
        const shown = new Set(stripes).size === 1 ? [stripes[0]] : stripes;
        shown.forEach((layout, row) => {
          this.context.fillStyle = layoutColor(layout);
          this.context.fillRect(left, y + row * bandHeight / shown.length, right - left, bandHeight / shown.length);
        });
        this.text(text, "ink", left + 5, right, y + bandHeight / 2 + 1);
      }
    });
    return bands.length > 0;
  }

  // A band of layouts, with reads above it and writes below.
  paintResource(track) {
    const y = this.rows.get(track).resource + 6;
    const history = this.view.resource ? track.history(this.view.resource) : [];
    if (history.length > 0 && !this.paintLayouts(track, y)) {
      this.box("line", gutter, y + bandHeight / 2, this.width, 1);
    }
    const width = Math.max(this.unit * 0.7, 1);
    const visible = history.filter(({event}) => this.isVisible(track.position[event] - 1, track.end(event)));
    for (const {event, mode} of visible) {
      const x = this.x(track.middle(event));
      if (mode === Mode.barrier || mode === Mode.transition) {
        this.box("barrier", x - 1, y, 2, bandHeight);
      }
      if (mode === Mode.reads || mode === Mode["reads, writes"]) {
        this.box("link", x - width / 2, y - 5, width, 4);
      }
      if (mode === Mode.writes || mode === Mode["reads, writes"]) {
        this.box("ink", x - width / 2, y + bandHeight + 1, width, 4);
      }
    }
  }

  paintHazard(hazard, color) {
    const {context} = this;
    const [track] = this.tracks;
    const {title, lanes} = this.rows.get(track);
    const ends = [hazard.earlier, hazard.later].filter((party) => party?.event >= 0)
      .map(({event}) => [this.x(track.middle(event)), lanes[track.lane[event]].y]);
    if (ends.every(([x]) => x < gutter) || ends.every(([x]) => x > this.width)) {
      return;
    }
    const [[x1, y1], [x2, y2]] = [ends[0], ends.at(-1)];
    const top = title + 42;
    const radius = Math.min(Math.abs(x2 - x1) / 2, 10);
    context.strokeStyle = context.fillStyle = this.color(color);
    context.lineWidth = hazard === this.view.hazard ? 2.5 : 1;
    context.beginPath();
    context.moveTo(x1, y1);
    context.arcTo(x1, top, x2, top, radius);
    context.arcTo(x2, top, x2, y2, radius);
    context.lineTo(x2, y2 - 4);
    context.stroke();
    context.fill(new Path2D(`M${x2} ${y2 + 1} l-5 -9 h10 z`));
    if (hazard === this.view.hazard && ends.some(([x]) => x >= gutter && x <= this.width)) {
      this.text(joined(hazard.kind, hazardSubject(hazard, this.data)), color,
        Math.min(x1, x2, this.width - 400), this.width, top - 10, 700);
    }
  }

  paintSelection() {
    const {track, event} = this.view;
    if (event >= 0) {
      const {y, height} = this.rows.get(track).lanes[track.lane[event]];
      const width = Math.max((track.end(event) - track.position[event]) * this.unit, 9);
      this.context.strokeStyle = this.color("ink");
      this.context.lineWidth = 2;
      this.context.strokeRect(this.x(track.middle(event)) - width / 2, y - 3, width, height + 6);
    }
  }
}
