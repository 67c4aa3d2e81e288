#include "reports/page/html.h"

#include "support/shell.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <ctime>

namespace wavecheck {
namespace {

constexpr const char* style =
#include "style.css.inc"
    ;
constexpr const char* script =
#include "script.js.inc"
    ;

Markup filters(const std::vector<Page::Column>& columns, bool hasGroups) {
  Markup controls = Markup::trusted(
      R"(<input id="search" type="search" placeholder="Filter by any text" aria-label="Filter">)");
  for (auto [index, column] : llvm::enumerate(columns))
    if (column.offersFilter)
      controls += element("select", element("option", std::string(column.heading) + ": all", {{"value", ""}}),
                          {{"data-column", std::to_string(index)}, {"aria-label", column.heading}});
  if (hasGroups)
    controls +=
        element("label", {Markup::trusted(R"(<input id="firsts" type="checkbox">)"), " One for each cause"});
  return element("div", {controls, element("span", "", {{"id", "shown"}, {"class", "quiet"}})},
                 {{"class", "filters"}});
}

Markup entryRows(const Page::Entry& entry, const std::vector<Page::Column>& columns) {
  Markup cells;
  for (const auto& [cell, column] : llvm::zip(entry.cells, columns)) {
    bool unfolds = cells.empty() && !entry.details.empty();
    Markup::Attributes attributes;
    if (const auto choices = entry.choices.find(column.heading); choices != entry.choices.end())
      attributes.emplace_back("data-choices", llvm::join(choices->second, " "));
    cells +=
        element("td", unfolds ? element("button", cell, {{"aria-expanded", "false"}}) : cell, attributes);
  }
  Markup rows = element("tr", cells, {{"class", "summary"}});
  if (!entry.details.empty())
    rows += element("tr", element("td", entry.details, {{"colspan", std::to_string(entry.cells.size())}}),
                    {{"class", "details"}, {"hidden", ""}});
  Markup::Attributes attributes;
  if (!entry.anchor.empty())
    attributes.emplace_back("id", entry.anchor);
  if (entry.repeatsGroup)
    attributes.emplace_back("class", "repeat");
  return {element("tbody", rows, attributes), "\n"};
}

std::string formatDuration(int64_t seconds) {
  constexpr int64_t minute = 60, hour = 3600;
  return seconds < 5 * minute ? std::to_string(seconds) + " s"
         : seconds < 5 * hour ? std::to_string(seconds / minute) + " min"
                              : std::to_string(seconds / hour) + " h";
}

Markup label(const std::string& text, int x, int y, const char* anchor) {
  return element("text", text, {{"x", std::to_string(x)}, {"y", std::to_string(y)}, {"text-anchor", anchor}});
}

} // namespace

Markup::Markup(const std::string& text) {
  llvm::raw_string_ostream out(source_);
  std::string valid = llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
  // XML has no way to write U+FFFE and U+FFFF, or the control characters other than these two.
  for (const char* banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
    for (size_t at = valid.find(banned); at != std::string::npos; at = valid.find(banned, at))
      valid.replace(at, 3, "\xef\xbf\xbd");
  for (char c : valid) {
    std::string_view one(&c, 1);
    llvm::printHTMLEscaped(c == '\n' || c == '\t' ? std::string(one) : printable(one), out);
  }
}

Markup::Markup(std::initializer_list<Markup> parts) {
  for (const Markup& part : parts)
    *this += part;
}

Markup Markup::trusted(std::string source) {
  Markup markup;
  markup.source_ = std::move(source);
  return markup;
}

Markup& Markup::operator+=(const Markup& more) {
  source_ += more.source_;
  return *this;
}

Markup element(const char* tag, const Markup& content, const Markup::Attributes& attributes) {
  std::string start = std::string("<") + tag;
  for (const auto& [name, value] : attributes)
    start += std::string(" ") + name + "=\"" + Markup(value).source() + "\"";
  return Markup::trusted(start + ">" + content.source() + "</" + tag + ">");
}

std::string Page::html() const {
  Markup headings;
  for (const Column& column : columns)
    headings += element("th", element("button", column.heading));
  Markup table = element("thead", element("tr", headings));
  for (const Entry& entry : entries)
    table += entryRows(entry, columns);

  Markup head = {
      Markup::trusted(R"(<meta charset="utf-8"><meta name="viewport" content="width=device-width">)"),
      element("title", title), element("style", Markup::trusted(style))};
  Markup body = {
      element("h1", title),
      element("p", summary, {{"class", "quiet"}}),
      figures,
      filters(columns, llvm::any_of(entries, [](const Entry& entry) { return entry.repeatsGroup; })),
      element("table", table, {{"id", "entries"}}),
      element("script", Markup::trusted(script))};
  return "<!DOCTYPE html>\n" +
         element("html", {element("head", head), element("body", body)}, {{"lang", "en"}}).source() + "\n";
}

Markup plot(const std::string& title, const std::vector<Series>& series, const std::vector<Span>& spans) {
  constexpr int left = 60;
  constexpr int right = 590;
  constexpr int top = 10;
  constexpr int bottom = 90;
  if (spans.empty())
    return {};
  const int64_t last = std::max<int64_t>(spans.back().end, 1);
  uint64_t highest = 1;
  for (const Series& points : series)
    for (const auto& point : points)
      highest = std::max(highest, point.second);

  auto x = [&](int64_t time) { return std::to_string(left + (right - left) * time / last); };
  auto y = [&](uint64_t value) { return std::to_string(bottom - (bottom - top) * value / highest); };
  Markup drawing = {element("path", "", {{"class", "axis"}, {"d", "M" + x(0) + " " + y(0) + "H" + x(last)}}),
                    label(std::to_string(highest), left - 6, top + 4, "end"),
                    label("0", left - 6, bottom + 4, "end"),
                    label("Runs start at the dashed lines", left, bottom + 18, "start"),
                    label(formatDuration(last) + " of fuzzing", right, bottom + 18, "end")};
  for (const Span& span : spans)
    drawing += element("path", element("title", span.label),
                       {{"class", "run"}, {"d", "M" + x(span.start) + " " + y(highest) + "V" + y(0)}});
  for (const Series& points : series) {
    std::string path;
    for (auto [time, value] : points)
      path += path.empty() ? "M" + x(time) + " " + y(value) : "H" + x(time) + "V" + y(value);
    drawing += element("path", "", {{"class", "series"}, {"d", path}});
  }
  return element(
      "figure",
      {element("h3", title),
       element("svg", drawing, {{"viewBox", "0 0 600 115"}, {"role", "img"}, {"aria-label", title}})},
      {{"class", "plot"}});
}

std::string formatTime(int64_t time) {
  std::time_t seconds = time;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%d %H:%M", &parts)};
}

} // namespace wavecheck
