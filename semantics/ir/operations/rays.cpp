#include "semantics/ir/operation.h"
#include "semantics/state/fixed_function.h"
#include "support/errors.h"

// Ray tracing. See fixed_function.h.

namespace wavecheck::ir {
namespace {

/// The operands from `first` to before `end`, as one value.
Term joined(const Operation& op, size_t first, size_t end) {
  std::vector<Term> parts;
  parts.reserve(end - first);
  for (size_t index = first; index < end; ++index)
    parts.push_back(op.context.require(op.packed(index)));
  return join(parts);
}

UnitRequest requestOf(const Operation& op, std::string_view name) {
  return {op.context.effects, op.context.guard, name};
}

/// Node, extent, origin, direction, its inverse, and descriptor.
Elements intersect(const Operation& op) {
  const unsigned nodeWidth = op.operands[0].type.width, directionWidth = op.operands[3].type.width;
  if (nodeWidth % 32 != 0 || op.operands[3].elements.size() != 3 || directionWidth % 16 != 0)
    throw Unsupported("ray with operands that no instruction has");
  const UnitRequest request =
      requestOf(op, "ray").with(nodeWidth / 32 << 1 | unsigned(directionWidth == 16)).with(joined(op, 0, 6));
  return op.unpacked(op.context.defined(request.readWords(0, 4)));
}

/// Base, extent, instance mask, origin, direction, each node's offset, and descriptor.
Elements intersectInstances(const Operation& op) {
  const UnitRequest request = requestOf(op, "ray in instances")
                                  .with(op.operands[5].elements.size())
                                  .with(joined(op, 0, 2))
                                  .with(zext(joined(op, 2, 3), 32))
                                  .with(joined(op, 3, 7));
  return op.unpacked(op.context.defined(request.readWords(0, op.resultWidth() / 32)));
}

/// The stack's state, the last node visited, the nodes to push, and the instruction's offset.
Elements pushAndPop(const Operation& op) {
  UnitRequest request = requestOf(op, "ray stack").with(joined(op, 0, 3)).with(op.immediate(3) & 0xffff);
  return op.unpacked(op.context.defined(request.exchange(op.resultWidth() / 32)));
}

} // namespace

void addRayOperations(OperationTable& table) {
  table.family("Ray tracing (operands only)");
  table.whole("llvm.amdgcn.image.bvh.intersect.ray", intersect);
  table.whole("llvm.amdgcn.image.bvh8.intersect.ray", intersectInstances);
  table.whole("llvm.amdgcn.image.bvh.dual.intersect.ray", intersectInstances);
  for (const char* name : {"rtn", "push4.pop1.rtn", "push8.pop1.rtn", "push8.pop2.rtn"})
    table.whole(std::string("llvm.amdgcn.ds.bvh.stack.") + name, pushAndPop);
}

} // namespace wavecheck::ir
