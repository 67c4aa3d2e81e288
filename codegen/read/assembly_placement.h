#pragma once

#include "codegen/read/assembly.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace wavecheck {

/// Whether a program may write to a section with this name and these flags.
bool isWritableSection(llvm::StringRef name, llvm::StringRef flags);

/// Follows where labels lie in their sections, and how they are bound, to give an Assembly its placements.
class PlacementReader {
public:
  PlacementReader() {
    describeSection(".text", "", "");
    enterSection(".text");
  }

  /// `rest` is what follows the flags. Both count only when a section is first named.
  void describeSection(const std::string& name, llvm::StringRef flags, llvm::StringRef rest);
  /// After a space, the name may have what sets a subsection apart.
  void enterSection(const std::string& name);
  void align(uint64_t alignment);
  /// For some multiple of `unit` bytes.
  void advance(uint64_t unit);
  void defineLabel(const std::string& name);
  void defineDescriptor(const std::string& kernel);
  /// For `.type`, `.globl`, `.weak`, `.hidden` and their kin. It passes over other directives.
  void declare(llvm::StringRef directive, const std::string& name);
  /// `type` is what follows the name in `.type`.
  void stateType(const std::string& name, llvm::StringRef type);
  void defineCommon(const std::string& name) { commons_.insert(name); }
  void stateSize(const std::string& name, uint64_t bytes) { sizes_[name] = bytes; }
  /// For a name that stands for an expression or for another symbol.
  void defineAlias(const std::string& name, llvm::StringRef expression) {
    aliases_.emplace(name, expression.trim());
  }
  bool isRedefined(const std::string& name) const { return aliases_.count(name) > 1; }

  /// Call it once the data and the constants are complete.
  void finish(Assembly& assembly) const;

private:
  struct Section {
    std::string name;
    std::string flags;
    std::string group;
    bool changesFlags = false;
    bool isLoaded = true;
    bool isExecutable = false;
    bool isThreadLocal = false;
    bool holdsOnlyZeros = false;
    bool holdsStrings = false;
    uint64_t mergedBytes = 0; ///< The size of the entries, if the linker merges equal ones.
    uint64_t alignment = 1;   ///< Of the place that has been reached.
    uint64_t steps = 0;       ///< Labels with the same number are at one place.
  };
  struct Label {
    std::pair<const Section*, uint64_t> place;
    uint64_t alignment = 1;
  };

  static std::string oddityOf(const Section& section, const DataObject* object);

  std::map<std::string, Section> sections_;
  Section* section_ = nullptr;
  std::map<std::string, Label> labels_;
  std::map<std::string, bool> exported_;
  std::set<std::string> weak_, hidden_, protected_, indirect_, objects_, commons_, repeated_, declared_;
  std::map<std::string, uint64_t> sizes_;
  std::multimap<std::string, std::string> aliases_;
};

} // namespace wavecheck
