#include "verify/comparisons/arguments.h"

#include "verify/comparisons/machine_call.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/IntrinsicInst.h>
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
  // GDS is small.
  if (space == spaces::REGION_ADDRESS)
    return Hint::Kind::Integer;
  return width == 64   ? Hint::Kind::GlobalPointer
         : width == 32 ? Hint::Kind::LocalPointer
                       : Hint::Kind::Integer;
}

/// Makes inputs, and keeps their names apart: an argument may be called `%p.flags` or `%"v[0]"`.
class Inputs {
public:
  explicit Inputs(Graph& graph) : graph_(graph) {}

  /// `wanted`, with primes added until nothing else has that name.
  std::string claim(std::string wanted) {
    while (!taken_.insert(wanted).second)
      wanted += '\'';
    return wanted;
  }

  /// `name` has been claimed.
  Term leaf(const std::string& name, const Leaf& leaf, Scope scope, Hint hint) {
    const unsigned space = leaf.type->isPointerTy() ? leaf.type->getPointerAddressSpace() : 0;
    if (space == spaces::BUFFER_RESOURCE && leaf.width == 128)
      return descriptor(name, scope);
    if (space != spaces::BUFFER_FAT_POINTER || leaf.width != 160)
      return graph_.input(name, leaf.width, scope, hint);
    const Term resource = descriptor(name, scope);
    return concat(resource, graph_.input(claim(name + ".offset"), 32, scope, {Hint::Kind::LocalPointer}));
  }

private:
  /// In fields, so that tests give it a sensible address and size.
  Term descriptor(const std::string& name, Scope scope) {
    return join({graph_.input(claim(name + ".base"), 64, scope, {Hint::Kind::GlobalPointer}),
                 graph_.input(claim(name + ".records"), 32, scope, {Hint::Kind::Integer}),
                 graph_.input(claim(name + ".flags"), 32, scope)});
  }

  Graph& graph_;
  llvm::StringSet<> taken_;
};

/// Whether it is given to a buffer intrinsic as four words.
bool isDescriptor(const llvm::Argument& argument) {
  return argument.getType()->isVectorTy() && llvm::any_of(argument.users(), [](const llvm::User* user) {
           const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
           return call && call->getCalledFunction()->getName().contains(".buffer.");
         });
}

Hint hintFor(const llvm::Argument& argument, const Leaf& leaf, const Abi& abi) {
  if (const std::optional<Format> format = formatOf(leaf.type))
    return {Hint::Kind::Float, *format};
  // Most numbers that suit an integer would unbind a descriptor, as its last word.
  if (!leaf.type->isPointerTy())
    return {leaf.bitOffset == 96 && isDescriptor(argument) ? Hint::Kind::Junk : Hint::Kind::Integer};
  const unsigned space = leaf.type->getPointerAddressSpace();
  const bool isFromHost = space == spaces::FLAT_ADDRESS && abi.convention != Convention::Function;
  return {.kind = isFromHost ? Hint::Kind::GlobalPointer : kindOfPointer(space, leaf.width),
          .noAlias = argument.hasNoAliasAttr()};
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
                  const Launch& launch, Inputs& inputs) {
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
        isScalar ? value.name : inputs.claim(value.name + "[" + std::to_string(value.elements.size()) + "]");
    Term bits =
        inputs.leaf(name, leaf, layout.uniform ? Scope::Wave : Scope::Lane, hintFor(argument, leaf, abi));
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
  Inputs inputs(*launch.graph);
  unsigned unnamed = 0;
  for (const llvm::Argument& argument : function.args()) {
    const std::string name =
        inputs.claim("%" + (argument.hasName() ? argument.getName().str() : std::to_string(unnamed++)));
    arguments.push_back(describeValue(name, argument.getType(), function.getDataLayout()));
  }
  for (const llvm::Argument& argument : function.args())
    makeElements(arguments[argument.getArgNo()], argument, abi, target, launch, inputs);
  return arguments;
}

} // namespace wavecheck
