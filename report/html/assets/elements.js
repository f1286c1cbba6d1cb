// Small parts of a page. Text only ever becomes text nodes, so no name can be markup.

// el("p.faint", {hidden: true}, "text", child). Children that are null, false or "" are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (key.startsWith("on")) {
        element.addEventListener(key.slice(2), value);
      } else {
        element.setAttribute(key, value);
      }
    }
  }
  fill(element, children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) {
      element.append(child);
    }
  }
}

const grouped = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const milliseconds = (time) => `${Number(time.toPrecision(3))} ms`;
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const joined = (...texts) => texts.filter(Boolean).join(" · ");
const hasWords = (text, query) => query.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));

const link = (text, onclick) => el("button.link", {onclick}, text);

function copyButton(title, text) {
  // A page that is served without TLS has no navigator.clipboard.
  function copySelected() {
    const area = el("textarea", {style: "position: fixed; opacity: 0"}, text);
    button.after(area);
    area.select();
    const isCopied = document.execCommand("copy");
    area.remove();
    button.focus();
    return isCopied;
  }
  async function copy() {
    const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false) || copySelected();
    button.textContent = isCopied ? "Copied" : "The browser refused";
  }
  const button = el("button.copy",
    {onclick: copy, onblur: () => button.replaceChildren(title), "aria-live": "polite"}, title);
  return button;
}

// The first `count` items, and a button for the others.
function firstFew(items, count, render) {
  const more = link(`and ${grouped(items.length - count)} more`, () => {
    const {parentElement: parent} = more;
    items.slice(count).forEach((item) => more.before(render(item)));
    more.remove();
    parent.tabIndex = -1;
    parent.focus({preventScroll: true});
  });
  return [items.slice(0, count).map(render), items.length > count && more];
}

function tile(title, value, note, tint = "plain") {
  return el("div.panel", el("span.faint", title), el(`strong.${tint}`, value),
    el("span.faint.small", note));
}

// Shows `step` at a time, since thousands of elements would slow the page down.
function paged(container, items, render, step = 100) {
  let shown = 0;
  const more = el("button", {onclick: extend});
  function extend() {
    container.append(...items.slice(shown, shown + step).map(render));
    shown += step;
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${grouped(items.length - shown)} left)`;
  }
  extend();
  return more;
}

function pagedList(items, render, selector = "div", step = 100) {
  const list = el(selector);
  return [list, el("p", paged(list, items, render, step))];
}

function table(headings, items, cellsOf) {
  const body = el("tbody");
  const more = paged(body, items, (item) => el("tr", cellsOf(item).map((cell) => el("td", cell))));
  return [el("table", el("thead", el("tr", headings.map((text) => el("th", text)))), body),
    el("p", more)];
}

// `pages` maps titles to functions that make their contents.
function tabs(pages) {
  const titles = [...pages.keys()];
  const panel = el("div.stack.tight", {role: "tabpanel"});
  const buttons = titles.map((title, index) => el("button", {
    role: "tab",
    onclick: () => open(title),
    onkeydown: (event) => {
      const step = {ArrowLeft: titles.length - 1, ArrowRight: 1}[event.key];
      if (step !== undefined) {
        const next = buttons[(index + step) % titles.length];
        next.focus();
        next.click();
      }
    },
  }, title));
  function open(title) {
    buttons.forEach((button, index) => {
      button.setAttribute("aria-selected", titles[index] === title);
      button.tabIndex = titles[index] === title ? 0 : -1;
    });
    fill(panel, pages.get(title)());
  }
  function goTo(start) {
    const index = titles.findIndex((title) => title.startsWith(start));
    open(titles[index]);
    buttons[index].scrollIntoView();
    buttons[index].focus();
  }
  open(titles[0]);
  return {open, goTo, element: el("section.panel.stack", el("div", {role: "tablist"}, buttons), panel)};
}
