#pragma once

#include "codegen/read/assembly_scanner.h"

#include <map>
#include <vector>

namespace wavecheck {

/// The symbols of `.set`. A compiler defines them after the descriptors that use them, so an expression
/// that has no value yet is kept as text.
class AssemblySymbols {
public:
  explicit AssemblySymbols(std::map<std::string, int64_t, std::less<>>& values) : values_(values) {}

  std::string processor;

  std::optional<int64_t> operator()(llvm::StringRef name) {
    if (auto known = values_.find(std::string_view(name)); known != values_.end())
      return known->second;
    auto waiting = complete_ && depth_ < maxChain ? waiting_.find(std::string_view(name)) : waiting_.end();
    if (waiting == waiting_.end())
      return std::nullopt;
    // Taking it out first ends cycles, and tries each symbol only once.
    auto node = waiting_.extract(waiting);
    ++depth_;
    std::optional<int64_t> value = evaluate(node.mapped());
    --depth_;
    if (value)
      values_[node.key()] = *value;
    return value;
  }

  ExpressionScope scope() { return {*this, processor}; }

  std::optional<int64_t> evaluate(llvm::StringRef text) {
    AssemblyScanner scanner(text);
    std::optional<int64_t> value = readExpression(scanner, scope());
    scanner.expectEnd();
    return value;
  }

  void define(const std::string& name, llvm::StringRef text) {
    // An expression that waits must keep the value that this name has now, so it can no longer have any.
    if (values_.contains(name) || waiting_.contains(name))
      std::erase_if(waiting_,
                    [&](const auto& entry) { return llvm::StringRef(entry.second).contains(name); });
    if (std::optional<int64_t> value = evaluate(text)) {
      values_[name] = *value;
      return;
    }
    values_.erase(name);
    waiting_[name] = text.str();
    order_.push_back(name);
  }

  void resolveAll() {
    complete_ = true;
    for (const std::string& name : order_)
      (*this)(name);
  }

private:
  static constexpr unsigned maxChain = 50;

  std::map<std::string, int64_t, std::less<>>& values_;
  std::map<std::string, std::string, std::less<>> waiting_;
  std::vector<std::string> order_;
  bool complete_ = false;
  unsigned depth_ = 0;
};

} // namespace wavecheck
