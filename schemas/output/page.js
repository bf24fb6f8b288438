// Adds sorting, filters and copy buttons to a page that is complete without them. It only moves
// elements and sets their text, so no name in the page can become markup.

const FOLDED_ROWS = 12;
const MOST_UNFOLDED_ROWS = 25;
const FEWEST_FILTERED_ROWS = 13;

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

/**
 * @param {HTMLTableCellElement | undefined} cell
 * @returns {number | string | null} null if unknown
 */
function sortKey(cell) {
  const text = cell && (cell.dataset.n || cell.textContent);
  if (!text || text === '-') return null;
  // A figure that was given as text, such as "-2.5%" or "1.98 +-0.64", sorts by its number too.
  return /^[-+]?[\d.]+(e[-+]?\d+)?(%| |$)/.test(text) ? parseFloat(text) : text;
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
 * @param {HTMLTableElement} table
 * @param {string} name
 */
function enhanceTable(table, name) {
  const body = table.tBodies[0];
  const frame = table.parentElement;
  if (!body || !frame) return;
  let rows = [...body.rows];
  let folded = rows.length > MOST_UNFOLDED_ROWS;
  const search = document.createElement('input');
  const count = document.createElement('output');
  const toggle = makeButton('', () => {
    folded = !folded;
    show();
    if (folded) toggle.scrollIntoView({block: 'nearest'});
  });

  const show = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(word => word !== '');
    const found = words.length > 0 ? rows.filter(row => hasWords(row, words)) : rows;
    const long = found.length > MOST_UNFOLDED_ROWS;
    const shown = folded && long ? found.slice(0, FOLDED_ROWS) : found;
    body.replaceChildren(...shown);
    count.value = `${shown.length} of ${rows.length.toLocaleString('en')} rows`;
    toggle.textContent = folded ? `Show all ${found.length.toLocaleString('en')}` : 'Show fewer';
    toggle.hidden = !long;
  };

  // A table that is wider than the window scrolls by itself, also by the arrow keys.
  frame.tabIndex = 0;
  frame.setAttribute('role', 'group');
  frame.setAttribute('aria-label', name);
  if (rows.length < 2) return;
  addSortButtons(table, (column, sign) => {
    rows = sorted(rows, column, sign);
    show();
  });
  if (rows.length < FEWEST_FILTERED_ROWS) return;
  search.type = 'search';
  search.placeholder = 'Filter';
  search.setAttribute('aria-label', `Filter: ${name}`);
  search.addEventListener('input', show);
  const tools = document.createElement('div');
  tools.className = 'tools';
  tools.append(search, count);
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

/** @param {string} hash */
function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

let lastHeading = '';
for (const element of document.querySelectorAll('h2, h3, table, pre')) {
  if (element instanceof HTMLTableElement) enhanceTable(element, lastHeading);
  else if (element instanceof HTMLPreElement) addCopyButton(element);
  else lastHeading = element.textContent || '';
}
document.addEventListener('click', ({target}) => {
  if (target instanceof HTMLAnchorElement) unfold(target.hash);
});
addEventListener('hashchange', () => unfold(location.hash));
unfold(location.hash);
