#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace wavecheck {

/// Owns a file descriptor.
class Descriptor {
public:
  Descriptor() = default;
  /// Takes what `call` returned. Throws std::system_error if that was a failure.
  Descriptor(int number, const char* call);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  /// A nameless file in memory. Unlike a pipe, it never makes its writer wait.
  static Descriptor inMemory();

  int number() const { return number_; }
  bool write(std::string_view bytes) const;
  /// Reads exactly `size` bytes; false if the stream ends first.
  bool read(void* bytes, size_t size) const;
  /// All of a file, wherever its position is.
  std::string contents() const;
  /// The same, leaving the file empty.
  std::string take() const;

private:
  int number_ = -1;
};

/// Collects what this process writes to standard error while it lives, for libraries that only print.
class CapturedErrors {
public:
  CapturedErrors();
  CapturedErrors(const CapturedErrors&) = delete;
  ~CapturedErrors();

  std::string text() const { return file_.contents(); }

private:
  Descriptor original_;
  Descriptor file_;
};

} // namespace wavecheck
