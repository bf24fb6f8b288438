// Adds sorting, filters, copy buttons and the charts' tips to a page that is complete without them.
// It only moves elements and sets their text, so no name in the page can become markup.

const FOLDED_ROWS = 12;
const MOST_UNFOLDED_ROWS = 25;
const FEWEST_FILTERED_ROWS = 13;
const TIP_REACH_PX = 40;
const SEVERITIES = ['critical', 'warning', 'unknown', 'info', 'ok'];

/** @type {((printing: boolean) => void)[]} */
const printListeners = [];

/**
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function makeButton(label, action) {
  const button = document.createElement('button');
  button.type = 'button';
  button.textContent = label;
  button.addEventListener('click', action);
  return button;
}

/** @param {Element | null | undefined} element */
function textOf(element) {
  return element && element.textContent || '';
}

/**
 * @param {HTMLTableCellElement | undefined} cell
 * @returns {number | string | null} null if unknown
 */
function sortKey(cell) {
  if (!cell) return null;
  if (SEVERITIES.includes(cell.className)) return SEVERITIES.indexOf(cell.className);
  const text = (cell.dataset.n || cell.textContent || '').trim();
  if (!text || text === '-') return null;
  // A figure that was given as text, such as "-2.5%" or "1.98 +-0.64", sorts by its number too.
  const isFigure = /^[-+]?[\d.,]+(e[-+]?\d+)?([%*? ]|$)/.test(text);
  return isFigure ? parseFloat(text.replace(/,/g, '')) : text;
}

/**
 * Unknown values come last in both directions.
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @param {1 | -1} sign
 * @returns {HTMLTableRowElement[]}
 */
function sorted(rows, column, sign) {
  const collator = new Intl.Collator('en', {numeric: true});
  const keyed = rows.map(row => ({row, key: sortKey(row.cells[column])}));
  keyed.sort(({key: a}, {key: b}) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    if (typeof a === 'number' && typeof b === 'number') return sign * (a - b);
    if (typeof a === 'string' && typeof b === 'string') return sign * collator.compare(a, b);
    return typeof a === 'number' ? -1 : 1;
  });
  return keyed.map(({row}) => row);
}

/**
 * @param {HTMLTableElement} table
 * @param {(column: number, sign: 1 | -1) => void} sort
 */
function addSortButtons(table, sort) {
  const headings = [...table.querySelectorAll('th')];
  headings.forEach((heading, column) => {
    heading.replaceChildren(makeButton(heading.textContent || '', () => {
      const former = heading.getAttribute('aria-sort');
      const descending = former ? former === 'ascending' : 'n' in heading.dataset;
      headings.forEach(other => other.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
      sort(column, descending ? -1 : 1);
    }));
  });
}

/**
 * @param {HTMLTableRowElement} row
 * @param {string[]} words in lower case
 */
function hasWords(row, words) {
  const text = [...row.cells].map(cell => cell.textContent).join(' ').toLowerCase();
  return words.every(word => text.includes(word));
}

/**
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column of the servers' names
 * @returns {HTMLSelectElement}
 */
function makeServerChoice(rows, column) {
  const choice = document.createElement('select');
  const names = column < 0 ? [] : [...new Set(rows.map(row => textOf(row.cells[column])))].sort();
  choice.append(new Option('All servers', ''), ...names.map(name => new Option(name, name)));
  choice.setAttribute('aria-label', 'Server');
  choice.hidden = names.length < 2;
  return choice;
}

/**
 * @param {HTMLTableElement} table
 * @param {string} name
 */
function enhanceTable(table, name) {
  const body = table.tBodies[0];
  const frame = table.parentElement;
  if (!body || !frame) return;
  let rows = [...body.rows];
  let folded = rows.length > MOST_UNFOLDED_ROWS;
  let printing = false;
  const serverColumn = [...table.querySelectorAll('th')].map(textOf).indexOf('server');
  const server = makeServerChoice(rows, serverColumn);
  const search = document.createElement('input');
  const count = document.createElement('output');
  const toggle = makeButton('', () => {
    folded = !folded;
    show();
    if (folded) toggle.scrollIntoView({block: 'nearest'});
  });

  const show = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(word => word !== '');
    const found = rows.filter(row => (words.length === 0 || hasWords(row, words)) &&
      (server.value === '' || textOf(row.cells[serverColumn]) === server.value));
    const long = found.length > MOST_UNFOLDED_ROWS;
    const shown = folded && long && !printing ? found.slice(0, FOLDED_ROWS) : found;
    body.replaceChildren(...shown);
    count.value = `${shown.length} of ${rows.length.toLocaleString('en')} rows`;
    toggle.textContent = folded ? `Show all ${found.length.toLocaleString('en')}` : 'Show fewer';
    toggle.hidden = !long;
  };

  // A table that is wider than the window scrolls by itself, also by the arrow keys.
  frame.tabIndex = 0;
  frame.setAttribute('role', 'group');
  frame.setAttribute('aria-label', name);
  // Sorting a list that was cut short would put at its top what is not the highest of all.
  if (rows.length > 1 && !(frame.nextElementSibling || frame).matches('.partial')) {
    addSortButtons(table, (column, sign) => {
      rows = sorted(rows, column, sign);
      show();
    });
  }
  if (rows.length < FEWEST_FILTERED_ROWS) return;
  search.type = 'search';
  search.placeholder = 'Filter';
  search.setAttribute('aria-label', `Filter: ${name}`);
  search.addEventListener('input', show);
  server.addEventListener('change', show);
  printListeners.push(begins => {
    printing = begins;
    show();
  });
  const tools = document.createElement('div');
  tools.className = 'tools';
  tools.append(search, server, count);
  frame.before(tools);
  frame.after(toggle);
  show();
}

/** @param {HTMLPreElement} code */
function addCopyButton(code) {
  const status = document.createElement('output');
  const button = makeButton('Copy', async () => {
    try {
      await navigator.clipboard.writeText(code.textContent || '');
      status.value = 'Copied';
    } catch (refusal) {
      // There is no clipboard for a page that came over plain HTTP.
      const selection = getSelection();
      if (selection) selection.selectAllChildren(code);
      status.value = 'Selected: press Ctrl+C';
    }
  });
  button.addEventListener('blur', () => { status.value = ''; });
  const tools = document.createElement('div');
  tools.className = 'tools copy';
  tools.append(button, status);
  code.after(tools);
}

/** @typedef {{lines: string[], left: number, top: number, right: number, bottom: number}} Mark */

/**
 * reporter/output/figure.c writes the attributes. The places are in the picture's own pixels.
 * @param {HTMLImageElement} image
 * @param {HTMLElement} figure
 * @returns {Mark[]} in the order of the tips
 */
function readMarks(image, figure) {
  const tips = (figure.dataset.tips || '').split('\t\t');
  /** @type {Mark[]} */
  const marks = [];
  for (const corner of (image.dataset.corners || '').trim().split(' ')) {
    const [number = 0, x = 0, y = 0] = corner.split(',').map(Number);
    const {left, top, right, bottom} = marks[number] || {left: x, top: y, right: x, bottom: y};
    marks[number] = {
      lines: (tips[number] || '').split('\t'),
      left: Math.min(left, x), top: Math.min(top, y),
      right: Math.max(right, x), bottom: Math.max(bottom, y),
    };
  }
  return marks.filter(Boolean);
}

/**
 * A dot on a bar can be reached too, since a mark counts as a little farther the larger it is.
 * @param {Mark[]} marks
 * @param {number} x
 * @param {number} y
 * @returns {number} the nearest mark's index, or -1 if none is within reach
 */
function nearestMark(marks, x, y) {
  const distances = marks.map(({left, top, right, bottom}) =>
    Math.hypot(Math.max(left - x, x - right, 0), Math.max(top - y, y - bottom, 0)) +
    Math.min(right - left, 2) + Math.min(bottom - top, 4) * 0.75);
  const least = Math.min(...distances);
  return least <= TIP_REACH_PX ? distances.indexOf(least) : -1;
}

const spot = Object.assign(document.createElement('div'), {className: 'spot'});
const tip = Object.assign(document.createElement('div'), {className: 'tip'});
tip.setAttribute('role', 'status');

function hideTip() {
  spot.remove();
  tip.remove();
}

/**
 * Frames the mark, and puts its tip above it, or below where the window ends.
 * @param {HTMLImageElement} image
 * @param {HTMLElement} figure
 * @param {Mark} mark
 * @param {string} hint
 */
function showTip(image, figure, mark, hint) {
  const scale = image.clientWidth / image.naturalWidth, margin = 6;
  const left = image.offsetLeft + mark.left * scale - margin;
  const top = image.offsetTop + mark.top * scale - margin;
  const width = (mark.right - mark.left) * scale + 2 * margin;
  const height = (mark.bottom - mark.top) * scale + 2 * margin;
  Object.assign(spot.style,
    {left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`});
  const [heading, ...lines] = mark.lines;
  if (tip.parentElement !== figure) figure.append(spot, tip);
  tip.replaceChildren(Object.assign(document.createElement('b'), {textContent: heading}),
    lines.join('\n'), Object.assign(document.createElement('small'), {textContent: hint}));
  const above = top - tip.offsetHeight - margin;
  const fitsAbove = figure.getBoundingClientRect().top + above > 50;
  tip.style.top = `${fitsAbove ? above : top + height + margin}px`;
  const centred = left + (width - tip.offsetWidth) / 2;
  tip.style.left = `${Math.max(0, Math.min(centred, figure.clientWidth - tip.offsetWidth))}px`;
}

/**
 * A chart is one stop for the Tab key, within which the arrow keys go from mark to mark.
 * @param {HTMLImageElement} image
 */
function addTips(image) {
  const figure = image.parentElement;
  if (!figure || !image.dataset.corners) return;
  /** @type {Mark[]} */
  let marks = [];
  let current = 0;
  const load = () => {
    if (marks.length === 0) marks = readMarks(image, figure);
    return marks;
  };
  const step = (/** @type {number} */ to) => {
    current = Math.max(0, Math.min(to, load().length - 1));
    const mark = marks[current];
    const hint = `${current + 1} of ${marks.length}; the arrow keys go on`;
    if (mark) showTip(image, figure, mark, hint);
  };
  const point = (/** @type {PointerEvent} */ {offsetX, offsetY}) => {
    const scale = image.naturalWidth / image.clientWidth;
    const nearest = nearestMark(load(), offsetX * scale, offsetY * scale);
    const mark = marks[nearest];
    if (mark) showTip(image, figure, mark, '');
    else hideTip();
    current = mark ? nearest : current;
  };
  image.tabIndex = 0;
  image.addEventListener('pointermove', point);
  image.addEventListener('pointerdown', point);
  image.addEventListener('mouseleave', hideTip);
  image.addEventListener('blur', hideTip);
  image.addEventListener('focus', () => {
    if (image.matches(':focus-visible')) step(current);
  });
  image.addEventListener('keydown', event => {
    const tenth = Math.ceil(load().length / 10);
    const move = new Map([['ArrowRight', 1], ['ArrowDown', 1], ['ArrowLeft', -1], ['ArrowUp', -1],
      ['PageDown', tenth], ['PageUp', -tenth], ['End', Infinity], ['Home', -Infinity],
    ]).get(event.key);
    if (event.key === 'Escape') hideTip();
    if (!move || event.altKey) return;
    event.preventDefault();
    step(current + move);
    spot.scrollIntoView({block: 'nearest'});
  });
}

/** @param {ParentNode} root */
function enhance(root) {
  let lastHeading = '';
  for (const element of root.querySelectorAll('h2, h3, table, pre, img')) {
    if (element instanceof HTMLTableElement) enhanceTable(element, lastHeading);
    else if (element instanceof HTMLPreElement) addCopyButton(element);
    else if (element instanceof HTMLImageElement) addTips(element);
    else lastHeading = element.textContent || '';
  }
}

/** @type {HTMLElement | null} the link that opened the panel */
let panelLink = null;

/** @param {string} hash */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let around = target; around; around = around.parentElement) {
    if (around instanceof HTMLDetailsElement) around.open = true;
  }
  if (!target || !target.matches('.panel')) return;
  // There may be thousands of panels, so each is set up when it first opens.
  if (!target.hasAttribute('tabindex')) enhance(target);
  target.tabIndex = -1;
  target.focus({preventScroll: true});
}

function followLinks() {
  document.addEventListener('click', ({target}) => {
    const link = target instanceof Element ? target.closest('a') : null;
    if (!link) return;
    if (!link.closest('.panel, .close')) panelLink = link;
    reveal(link.hash);
  });
  addEventListener('hashchange', ({oldURL}) => {
    reveal(location.hash);
    const leftPanel = oldURL.includes('#table-') &&
      !document.querySelector('.panel:target, section:target');
    if (leftPanel && panelLink) panelLink.focus({preventScroll: true});
  });
  addEventListener('keydown', ({key}) => {
    if (key === 'Escape' && document.querySelector('.panel:target')) location.replace('#closed');
  });
  reveal(location.hash);
}

function markPlaceInMenu() {
  const links = [...document.querySelectorAll('nav a')];
  const sections = [...document.querySelectorAll('main > section')];
  const mark = () => {
    const above = sections.filter(section => section.getBoundingClientRect().top < innerHeight / 3);
    const current = Math.max(above.length - 1, 0);
    links.forEach((link, i) => link.setAttribute('aria-current', String(i === current)));
  };
  addEventListener('scroll', mark, {passive: true});
  mark();
}

/** A column's heading gives the meaning of its term on hover. */
function explainHeadings() {
  const headings = [...document.querySelectorAll('th:not(.panel *)')];
  for (const term of document.querySelectorAll('dt')) {
    for (const heading of headings.filter(cell => textOf(cell).includes(textOf(term)))) {
      heading.setAttribute('title', textOf(term.nextElementSibling));
    }
  }
}

function unfoldForPrint() {
  /** @type {Element[]} */
  let closed = [];
  printListeners.push(begins => {
    if (begins) closed = [...document.querySelectorAll('details:not([open])')];
    closed.forEach(fold => fold.toggleAttribute('open', begins));
  });
  addEventListener('beforeprint', () => printListeners.forEach(listener => listener(true)));
  addEventListener('afterprint', () => printListeners.forEach(listener => listener(false)));
}

function start() {
  document.documentElement.classList.remove('loading');
  const parts = document.querySelector('nav') ? 'main > section:not(#table-by-table)' : 'main';
  document.querySelectorAll(parts).forEach(enhance);
  followLinks();
  markPlaceInMenu();
  explainHeadings();
  unfoldForPrint();
}

if (document.readyState === 'loading') {
  document.documentElement.classList.add('loading');
  addEventListener('DOMContentLoaded', start);
} else {
  start();
}
