#include "support/files.h"

#include "support/errors.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck {
namespace {

void check(const std::string& path, std::error_code error) {
  if (error)
    throw FileError(path, error.message());
}

void checkSize(const std::string& path, uint64_t size) {
  if (size > maxFileBytes)
    throw FileError(path, "larger than the limit of " + std::to_string(maxFileBytes >> 20) + " MiB");
}

std::error_code writeDirectly(const std::string& path, std::string_view bytes) {
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (error)
    return error;
  out << bytes;
  out.close();
  error = out.error();
  out.clear_error();
  return error;
}

} // namespace

std::string readFile(const std::string& path) {
  if (uint64_t size = 0; !llvm::sys::fs::file_size(path, size))
    checkSize(path, size);
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  check(path, buffer.getError());
  llvm::StringRef bytes = (*buffer)->getBuffer();
  checkSize(path, bytes.size());
  if (llvm::hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    throw FileError(path, "the file is in UTF-16; save it as UTF-8");
  bytes.consume_front("\xef\xbb\xbf");
  return bytes.str();
}

void writeFile(const std::string& path, std::string_view bytes) {
  namespace fs = llvm::sys::fs;
  // A device, a pipe or a link is written through; renaming would replace it.
  if (fs::file_status status; !fs::status(path, status, /*follow=*/false) && !fs::is_regular_file(status))
    return check(path, writeDirectly(path, bytes));

  llvm::SmallString<16> suffix;
  fs::createUniquePath(".%%%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  std::string temporary = path + suffix.c_str();
  std::error_code error = writeDirectly(temporary, bytes);
  if (!error)
    error = fs::rename(temporary, path);
  if (error)
    std::ignore = fs::remove(temporary);
  check(path, error);
}

void makeFolder(const std::string& path) {
  check(path, llvm::sys::fs::create_directories(path, /*IgnoreExisting=*/true, llvm::sys::fs::all_all));
  if (!llvm::sys::fs::is_directory(path))
    throw FileError(path, "not a folder");
}

} // namespace wavecheck
