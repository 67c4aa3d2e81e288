"use strict";
// Each entry is a <tbody>: a summary row, and perhaps a row of details.
const table = document.getElementById("entries");
const entries = [...table.tBodies];
const search = document.getElementById("search");
const choices = [...document.querySelectorAll("select[data-column]")];
const cellText = (entry, column) => entry.rows[0].cells[column].textContent;

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const entry of entries) {
    const text = entry.textContent.toLowerCase();
    entry.hidden = !words.every((word) => text.includes(word)) ||
      choices.some((choice) => choice.value && choice.value !== cellText(entry, choice.dataset.column));
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${entries.length} shown`;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator(undefined, { numeric: true });
  const key = (entry) => cellText(entry, heading.cellIndex);
  entries.sort((a, b) => direction * collator.compare(key(a), key(b)));
  for (const entry of entries) table.append(entry);
}

function toggle(entry) {
  const details = entry.rows[1];
  if (!details) return;
  details.hidden = !details.hidden;
  entry.querySelector("[aria-expanded]").ariaExpanded = !details.hidden;
}

for (const choice of choices) {
  const values = new Set(entries.map((entry) => cellText(entry, choice.dataset.column)));
  for (const value of [...values].sort()) choice.add(new Option(value, value));
}
for (const control of [search, ...choices]) control.addEventListener("input", filter);
for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
for (const entry of entries) entry.rows[0].addEventListener("click", () => toggle(entry));
filter();

const linked = entries.find((entry) => entry.id && `#${entry.id}` === location.hash);
if (linked) toggle(linked);
