#pragma once

#include <cstdint>
#include <initializer_list>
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
  };

  std::string title;
  std::string summary;
  Markup figures;
  std::vector<Column> columns;
  std::vector<Entry> entries;

  /// A file that needs no other.
  std::string html() const;
};

/// Points in order of time, which is in seconds since 1970.
using Series = std::vector<std::pair<int64_t, uint64_t>>;

/// Draws each series as steps.
Markup plot(const std::string& title, const std::vector<Series>& series);

/// `2025-01-31 23:59`, in UTC.
std::string formatTime(int64_t time);

} // namespace wavecheck
