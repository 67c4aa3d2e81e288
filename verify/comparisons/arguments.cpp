#include "verify/comparisons/arguments.h"

#include "verify/comparisons/machine_call.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

namespace wavecheck {
namespace {

namespace spaces = llvm::AMDGPUAS;

std::optional<Format> formatOf(const llvm::Type* type) {
  switch (type->getTypeID()) {
  case llvm::Type::HalfTyID: return Format::Half;
  case llvm::Type::BFloatTyID: return Format::BFloat;
  case llvm::Type::FloatTyID: return Format::Single;
  case llvm::Type::DoubleTyID: return Format::Double;
  default: return std::nullopt;
  }
}

Hint::Kind kindOfPointer(unsigned space, unsigned width) {
  if (space == spaces::FLAT_ADDRESS)
    return Hint::Kind::FlatPointer;
  if (space == spaces::PRIVATE_ADDRESS)
    return Hint::Kind::PrivatePointer;
  return width == 64   ? Hint::Kind::GlobalPointer
         : width == 32 ? Hint::Kind::LocalPointer
                       : Hint::Kind::Integer;
}

/// A buffer descriptor in fields, so that tests give it a sensible address and size.
Term descriptorInput(Graph& graph, const std::string& name, Scope scope) {
  return join({graph.input(name + ".base", 64, scope, {Hint::Kind::GlobalPointer}),
               graph.input(name + ".records", 32, scope, {Hint::Kind::Integer}),
               graph.input(name + ".flags", 32, scope)});
}

Term leafInput(Graph& graph, const std::string& name, const Leaf& leaf, Scope scope, bool noAlias) {
  if (const std::optional<Format> format = formatOf(leaf.type))
    return graph.input(name, leaf.width, scope, {Hint::Kind::Float, *format});
  if (!leaf.type->isPointerTy())
    return graph.input(name, leaf.width, scope, {Hint::Kind::Integer});
  const unsigned space = leaf.type->getPointerAddressSpace();
  if (space == spaces::BUFFER_RESOURCE && leaf.width == 128)
    return descriptorInput(graph, name, scope);
  if (space == spaces::BUFFER_FAT_POINTER && leaf.width == 160)
    return concat(descriptorInput(graph, name, scope),
                  graph.input(name + ".offset", 32, scope, {Hint::Kind::LocalPointer}));
  return graph.input(name, leaf.width, scope, {.kind = kindOfPointer(space, leaf.width), .noAlias = noAlias});
}

/// Builds what is promised of a pointer argument into its term.
Term constrainPointer(Term pointer, const llvm::Argument& argument, const Abi& abi, const Target& target) {
  // A GFX6 kernel is given offsets into its 64 KiB of LDS, and never null.
  if (abi.convention == Convention::Kernel && target.generation == Generation::Gfx6 &&
      argument.getType()->getPointerAddressSpace() == spaces::LOCAL_ADDRESS)
    pointer = pointer & 0xffff;
  return pointer.width() > 64 ? pointer : pointer & -int64_t(argument.getParamAlign().valueOrOne().value());
}

void makeElements(Described& value, const llvm::Argument& argument, const Abi& abi, const Target& target,
                  const Launch& launch) {
  const ArgumentLayout& layout = abi.arguments[argument.getArgNo()];
  llvm::Type* type = argument.getType();
  const std::vector<Leaf> leaves = leavesOf(type, argument.getParent()->getDataLayout());
  if (layout.pointee) {
    Term base = layout.pointee->kind == AbiWord::Kind::Stack ? launch.stackPointer : launch.kernargPointer;
    value.elements.push_back(zext(base + 4 * int64_t{layout.pointee->index}, leaves.front().width));
    return;
  }
  const bool isScalar = !type->isVectorTy() && !type->isAggregateType();
  for (const Leaf& leaf : leaves) {
    const std::string name =
        isScalar ? value.name : value.name + "[" + std::to_string(value.elements.size()) + "]";
    Term bits = leafInput(*launch.graph, name, leaf, layout.uniform ? Scope::Wave : Scope::Lane,
                          argument.hasNoAliasAttr());
    value.elements.push_back(type->isPointerTy() ? constrainPointer(bits, argument, abi, target) : bits);
  }
  for (const Piece& piece : layout.pieces)
    if (isWidened(piece.filling))
      value.elements[piece.element] =
          quietIfNaN({value.elements[piece.element], *value.formats[piece.element]}).bits;
}

} // namespace

Described describeValue(std::string name, llvm::Type* type, const llvm::DataLayout& layout) {
  Described value{std::move(name)};
  llvm::raw_string_ostream text(value.type);
  type->print(text, /*IsForDebug=*/false, /*NoDetails=*/true);
  for (const Leaf& leaf : leavesOf(type, layout))
    value.formats.push_back(formatOf(leaf.type));
  return value;
}

std::vector<Described> makeArguments(const llvm::Function& function, const Abi& abi, const Target& target,
                                     const Launch& launch) {
  std::vector<Described> arguments;
  unsigned unnamed = 0;
  for (const llvm::Argument& argument : function.args()) {
    const std::string name =
        "%" + (argument.hasName() ? argument.getName().str() : std::to_string(unnamed++));
    arguments.push_back(describeValue(name, argument.getType(), function.getDataLayout()));
    makeElements(arguments.back(), argument, abi, target, launch);
  }
  return arguments;
}

} // namespace wavecheck
