#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wavecheck {

/// A piece of HTML or XML. A string that becomes one is always escaped, so users' text stays text.
class Markup {
public:
  using Attributes = std::vector<std::pair<const char*, std::string>>;

  Markup() = default;
  Markup(const std::string& text);
  Markup(const char* text) : Markup(std::string(text)) {}
  Markup(std::initializer_list<Markup> parts);

  /// Only for what is written in this program.
  static Markup trusted(std::string source);

  Markup& operator+=(const Markup& more);
  const std::string& source() const { return source_; }
  bool empty() const { return source_.empty(); }

private:
  std::string source_;
};

Markup element(const char* tag, const Markup& content, const Markup::Attributes& attributes = {});

/// A table to sort and filter, in which each entry can unfold.
struct Page {
  struct Column {
    const char* heading;
    bool offersFilter = false;
  };
  struct Entry {
    std::string anchor;
    std::vector<Markup> cells;
    Markup details;
    /// By a column's heading, what it is filtered by in place of its cell's text.
    std::map<std::string, std::vector<std::string>> choices;
    bool repeatsGroup = false; ///< It has the cause of the entry above it.
  };

  std::string title;
  std::string summary;
  Markup figures; ///< They stand above the table.
  std::vector<Column> columns;
  std::vector<Entry> entries;

  /// A file that needs no other.
  std::string html() const;
};

/// Points in order of time, which is in seconds of fuzzing.
using Series = std::vector<std::pair<int64_t, uint64_t>>;

/// A stretch of that time.
struct Span {
  int64_t start = 0;
  int64_t end = 0;
  std::string label;
};

/// Draws each series as steps, over the spans, whose starts are marked.
Markup plot(const std::string& title, const std::vector<Series>& series, const std::vector<Span>& spans);

/// `2025-01-31 23:59`, in UTC.
std::string formatTime(int64_t time);

} // namespace wavecheck
