#include "fuzzers/standalone.h"

#include <llvm/Support/raw_ostream.h>

/// libFuzzer's command line. llc's flags come after `--`, which libFuzzer itself would only warn of.
int main(int argc, char** argv) {
  using namespace wavecheck;
  std::vector<std::string> words(argv, argv + argc);
  const auto separator = std::find(words.begin(), words.end(), "--");
  try {
    const LlcFlags fixed(std::vector(separator + (separator != words.end()), words.end()));
    Compiler().checkFlags(fixed);
    if (separator != words.end())
      words.insert(separator, "-ignore_remaining_args=1");
    // Without this, libFuzzer allows 4,096 bytes unless the corpus has larger files.
    words.insert(words.begin() + 1, "-max_len=16384");
    StandaloneTarget target(fixed);
    return runLibFuzzer(target, std::move(words));
  } catch (const std::exception& error) {
    llvm::errs() << "wavecheck-fuzzer: " << error.what() << '\n';
    return 2;
  }
}
