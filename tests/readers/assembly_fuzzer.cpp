// Any bytes must give an InputError, or functions that the wait check can judge on every generation.

#include "codegen/read/assembly.h"
#include "support/errors.h"
#include "verify/static/waits/waits.h"

using namespace wavecheck;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr unsigned generations = 7;
  Target target{.generation = static_cast<Generation>(unsigned(Generation::Gfx6) + size % generations)};
  try {
    Assembly assembly = readAssembly({reinterpret_cast<const char*>(data), size}, "");
    for (const MachineFunction& function : assembly.functions)
      reportWaits(function, target);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
