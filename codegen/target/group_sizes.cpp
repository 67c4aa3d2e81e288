#include "codegen/target/group_sizes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Function.h>

namespace wavecheck {

GroupSizes groupSizesOf(const llvm::Function& function) {
  const auto [least, most] =
      function.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString().split(',');
  const GroupSizes any;
  GroupSizes stated{.isStated = true};
  if (least.trim().getAsInteger(0, stated.least) || most.trim().getAsInteger(0, stated.most))
    return any;
  return any.least <= stated.least && stated.least <= stated.most && stated.most <= any.most ? stated : any;
}

std::vector<uint32_t> numbersIn(const llvm::Function& function, llvm::StringRef attribute) {
  std::vector<uint32_t> numbers;
  for (const llvm::StringRef word : llvm::split(function.getFnAttribute(attribute).getValueAsString(), ','))
    if (word.trim().getAsInteger(0, numbers.emplace_back()) || numbers.back() == 0)
      return {};
  return numbers;
}

} // namespace wavecheck
