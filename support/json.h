#pragma once

#include "support/errors.h"

#include <llvm/Support/JSON.h>

namespace wavecheck {

/// Any bytes as a JSON string. What is not UTF-8 becomes U+FFFD.
inline llvm::json::Value jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

/// Adds a field unless its text is empty.
inline void addText(llvm::json::Object& object, llvm::StringLiteral key, llvm::StringRef text) {
  if (!text.empty())
    object[key] = jsonText(text);
}

inline std::string printJson(const llvm::json::Value& value, unsigned indent = 0) {
  std::string text;
  llvm::raw_string_ostream out(text);
  llvm::json::OStream(out, indent).value(value);
  return text;
}

/// Reads a T through its fromJSON. Throws InputError, whose message starts with `where`.
template <typename T>
T parseJson(llvm::StringRef text, const std::string& where) {
  llvm::Expected<T> parsed = llvm::json::parse<T>(text, "value");
  if (!parsed)
    throw InputError(where + ": " + llvm::toString(parsed.takeError()));
  return std::move(*parsed);
}

} // namespace wavecheck
