#include "process/descriptor.h"

#include <llvm/Support/Errno.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace wavecheck {

Descriptor::Descriptor(int number, const char* call) : number_(number) {
  if (number < 0)
    throw std::system_error(errno, std::generic_category(), call);
}

Descriptor::~Descriptor() {
  if (number_ >= 0)
    close(number_);
}

Descriptor Descriptor::inMemory() { return {memfd_create("wavecheck", MFD_CLOEXEC), "memfd_create"}; }

bool Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    ssize_t count = llvm::sys::RetryAfterSignal(-1, ::write, number_, bytes.data(), bytes.size());
    if (count <= 0)
      return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool Descriptor::read(void* bytes, size_t size) const {
  for (size_t done = 0; done < size;) {
    ssize_t count =
        llvm::sys::RetryAfterSignal(-1, ::read, number_, static_cast<char*>(bytes) + done, size - done);
    if (count <= 0)
      return false;
    done += count;
  }
  return true;
}

std::string Descriptor::contents() const {
  off_t size = lseek(number_, 0, SEEK_END);
  if (size <= 0)
    return {};
  std::string bytes(size, '\0');
  lseek(number_, 0, SEEK_SET);
  return read(bytes.data(), bytes.size()) ? bytes : std::string();
}

std::string Descriptor::take() const {
  std::string bytes = contents();
  if (ftruncate(number_, 0) != 0)
    throw std::system_error(errno, std::generic_category(), "ftruncate");
  lseek(number_, 0, SEEK_SET);
  return bytes;
}

CapturedErrors::CapturedErrors()
    : original_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "dup"), file_(Descriptor::inMemory()) {
  dup2(file_.number(), STDERR_FILENO);
}

CapturedErrors::~CapturedErrors() { dup2(original_.number(), STDERR_FILENO); }

} // namespace wavecheck
