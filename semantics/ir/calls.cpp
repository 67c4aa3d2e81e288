#include "codegen/target/release.h"
#include "semantics/ir/float_rules.h"
#include "semantics/ir/frame.h"
#include "semantics/ir/host.h"
#include "semantics/term/walk.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::ir {
namespace {

constexpr unsigned deepestCall = 64;

/// What attributes and metadata say of a value.
struct Promises {
  std::vector<llvm::ConstantRange> ranges;
  unsigned excludedClasses = 0;
  bool nonNull = false;
  uint64_t alignment = 1;
  uint64_t dereferenceable = 0;
  uint64_t dereferenceableOrNull = 0;
  bool defined = false;
  bool maySpeculate = true;
};

Term isInRange(Term value, const llvm::ConstantRange& range) {
  Graph& graph = value.graph();
  if (range.isFullSet())
    return graph.boolean(true);
  return ult(value - graph.constant(range.getLower()), graph.constant(range.getUpper() - range.getLower()));
}

Term breaks(const Promises& promises, Term value, const ScalarType& type) {
  Term broken = value.graph().boolean(!promises.ranges.empty());
  for (const llvm::ConstantRange& range : promises.ranges)
    broken = broken & ~isInRange(value, range);
  if (type.format && promises.excludedClasses != 0)
    broken = broken | isInClass({value, *type.format}, value.graph().constant(32, promises.excludedClasses));
  if (promises.nonNull)
    broken = broken | eq(trunc(value, indexWidth(value)), 0);
  if (promises.nonNull &&
      (type.addressSpace == address_space::local || type.addressSpace == address_space::scratch))
    broken = value.graph().doubt("nonnull-means-nonzero", broken, broken | eq(value, -1));
  return broken | ne(value & int64_t(promises.alignment - 1), 0);
}

void applyDereferenceable(Context& context, const Promises& promises, const Place& place) {
  const Term isNull = eq(place.pointer.bits, 0);
  if (promises.dereferenceable > 0) {
    if (place.addressSpace == address_space::flat && !context.rules.nullIsValid)
      context.undefinedIf(isNull);
    if (promises.maySpeculate)
      markDereferenceable(context, place, promises.dereferenceable);
  }
  if (promises.dereferenceableOrNull > 0 && promises.maySpeculate) {
    const llvm::SaveAndRestore guard(context.guard, context.guard & ~isNull);
    markDereferenceable(context, place, promises.dereferenceableOrNull);
  }
}

void apply(Context& context, const Promises& promises, Elements& value, llvm::ArrayRef<ScalarType> types) {
  for (size_t index = 0; index < value.size(); ++index) {
    Element& element = value[index];
    element.poison = element.poison | breaks(promises, element.bits, types[index]);
    if (promises.defined || promises.dereferenceable > 0)
      context.require(element);
    if (promises.dereferenceable > 0 || promises.dereferenceableOrNull > 0)
      applyDereferenceable(context, promises, placeOf({{element}, types[index]}));
  }
}

/// Whether an attribute promises that an intrinsic is never called. A kernel always gets the ids along X, so
/// LLVM leaves their attributes on kernels that read them.
bool promisesNotToCall(const llvm::Function& function, llvm::StringRef intrinsic) {
  if (!intrinsic.consume_front("llvm.amdgcn."))
    return false;
  if ((function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL ||
       function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) &&
      (intrinsic == "workitem.id.x" || intrinsic == "workgroup.id.x"))
    return false;
  std::string attribute = "amdgpu-no-" + intrinsic.str();
  std::ranges::replace(attribute, '.', '-');
  return function.hasFnAttribute(attribute);
}

/// The plain operation that a constrained one equals in the default rounding mode.
std::string unconstrained(const llvm::ConstrainedFPIntrinsic& call, llvm::StringRef name,
                          const Context& context) {
  const llvm::RoundingMode mode = call.getRoundingMode().value_or(llvm::RoundingMode::NearestTiesToEven);
  const bool nearest = mode == llvm::RoundingMode::Dynamic
                           ? !context.changedMode && trunc(context.launch.floatMode, 4).isZero()
                           : mode == llvm::RoundingMode::NearestTiesToEven;
  if (!nearest && mode == llvm::RoundingMode::Dynamic &&
      OperationTable::instance().entries().contains(name.str()))
    return name.str();
  if (!nearest)
    throw Unsupported("constrained intrinsic in another rounding mode");
  name.consume_front("llvm.experimental.constrained.");
  if (name == "fcmps")
    return "fcmp";
  return OperationTable::instance().entries().contains(name.str()) ? name.str() : "llvm." + name.str();
}

/// A constrained operation never passes a signalling NaN on, but outside IEEE mode the hardware does.
void quietNaNs(const Operation& operation, Elements& results) {
  for (size_t index = 0; index < results.size(); ++index)
    if (const std::optional<Format> format = operation.results[index].format;
        format && operation.context.launch.ieeeMode)
      results[index].bits = withAnyNaN({results[index].bits, *format}, {}).bits;
}

/// The model makes each choice once for the wave, but each lane may make its own. That shows where an
/// operation looks at other lanes.
void letLanesChooseApart(const Operation& operation, Elements& results) {
  Graph& graph = operation.context.graph;
  Substitution otherChoice(graph, [](Term term, llvm::ArrayRef<Term>) {
    return term.is(Op::Var) && dependsOn(term, Role::Arbitrary) ? ~term : Term();
  });
  Term isChosen = graph.boolean(false);
  for (const Operand& operand : operation.operands)
    for (const Element& element : operand.elements)
      if (!element.bits.perLane() && dependsOn(element.bits, Role::Arbitrary))
        isChosen = isChosen | ne(element.bits, otherChoice(element.bits));
  if (isChosen.isZero())
    return;
  for (Element& result : results)
    result.bits = graph.doubt("lanes-choose-alike", result.bits,
                              ite(isChosen, graph.arbitrary(result.bits.width()), result.bits));
}

bool isManifestConstant(const llvm::Value& value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
  return constant != nullptr && constant->isManifestConstant();
}

/// Lanes are taken to meet as early as they can. A token that outlives its loop would keep them apart.
void refuseBundles(const llvm::CallBase& call,
                   const llvm::DenseMap<const llvm::Value*, size_t>& leavingLoops) {
  for (unsigned index = 0; index < call.getNumOperandBundles(); ++index) {
    const llvm::OperandBundleUse bundle = call.getOperandBundleAt(index);
    if (bundle.getTagID() != llvm::LLVMContext::OB_convergencectrl)
      throw Unsupported("call with the bundle " + bundle.getTagName().str());
    if (leavingLoops.contains(bundle.Inputs[0].get()))
      throw Unsupported("convergence token that leaves its loop");
  }
}

struct InlineHint {
  std::string intrinsic;
  std::string text;
};

/// The intrinsics that mean the same as inline assembly, if it holds only comments, waits, hints and
/// barriers.
std::optional<std::vector<InlineHint>> intrinsicsFor(llvm::StringRef assembly) {
  const OperationTable::Entries& entries = OperationTable::instance().entries();
  std::vector<InlineHint> hints;
  for (llvm::StringRef line : llvm::split(assembly, '\n')) {
    line = line.trim();
    if (line.empty() || line.starts_with(";") || line.starts_with("//") || line.starts_with("#"))
      continue;
    std::string name = "llvm.amdgcn." + line.take_until(llvm::isSpace).lower();
    std::ranges::replace(name, '_', '.');
    const auto found = entries.find(name);
    if (found == entries.end() || (found->second.family != "Hints" && name != "llvm.amdgcn.s.barrier"))
      return std::nullopt;
    // These read a register, which only a run of the assembly fills.
    if (name == "llvm.amdgcn.s.ttracedata" || name == "llvm.amdgcn.s.sleep.var")
      return std::nullopt;
    hints.push_back({name, line.split(';').first.split("//").first.rtrim().str()});
  }
  return hints;
}

llvm::StringRef textOperand(const llvm::CallBase& call, unsigned index) {
  const llvm::Metadata* data = llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(index))->getMetadata();
  const auto* node = llvm::dyn_cast<llvm::MDNode>(data);
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(
      node && node->getNumOperands() == 1 ? node->getOperand(0).get() : data);
  return text ? text->getString() : "";
}

/// The name of an intrinsic that LLVM 22 lacks, without its type if it has a meaning in the release under
/// test.
llvm::StringRef nameOfUnlisted(const llvm::CallBase& call, const Target& target) {
  const llvm::StringRef name = call.getCalledFunction()->getName();
  const llvm::StringRef base = modelledNewerIntrinsic(name);
  llvm::Type* type = call.getType();
  const bool fits = type->isIntOrIntVectorTy() &&
                    call.getFunctionType() == llvm::FunctionType::get(type, {type, type}, /*isVarArg=*/false);
  return !base.empty() && fits && hasChange(target, Change::NewerSyntax) ? base : name;
}

Elements withFlagsOf(const llvm::CallBase& call, Elements result, const FunctionRules& rules) {
  const std::vector<ScalarType> types = flatten(*call.getType(), call.getDataLayout());
  const Flags flags = flagsOf(llvm::cast<llvm::Operator>(call), rules);
  for (size_t index = 0; index < result.size(); ++index)
    result[index] = withValueFlags(result[index], types[index], flags);
  return result;
}

} // namespace

Element asUniform(const Context& context, const Element& element) {
  if (!element.bits.perLane() && !element.poison.perLane())
    return element;
  const Term first = readFirstLane(element.bits, ballot(context.guard));
  return {first, ne(ballot(context.guard & (element.poison | ne(element.bits, first))), 0)};
}

void Frame::applyAttributes(Elements& value, const llvm::Type& type, llvm::AttributeSet attributes,
                            bool maySpeculate) {
  if (!attributes.hasAttributes())
    return;
  Promises promises{.excludedClasses = attributes.getNoFPClass(),
                    .nonNull = attributes.hasAttribute(llvm::Attribute::NonNull),
                    .alignment = attributes.getAlignment().valueOrOne().value(),
                    .dereferenceable = attributes.getDereferenceableBytes(),
                    .dereferenceableOrNull = attributes.getDereferenceableOrNullBytes(),
                    .defined = attributes.hasAttribute(llvm::Attribute::NoUndef),
                    .maySpeculate = maySpeculate};
  // The LangRef leaves this alignment to the target.
  if (llvm::Type* copied = attributes.getByValType(); copied && !attributes.getAlignment())
    promises.alignment = layout_.getABITypeAlign(copied).value();
  if (attributes.hasAttribute(llvm::Attribute::Range))
    promises.ranges.push_back(attributes.getAttribute(llvm::Attribute::Range).getRange());
  for (llvm::Type* pointee :
       {attributes.getByValType(), attributes.getByRefType(), attributes.getStructRetType()})
    if (pointee)
      promises.dereferenceable =
          std::max<uint64_t>(promises.dereferenceable, layout_.getTypeStoreSize(pointee));
  apply(context_, promises, value, flatten(type, layout_));
}

/// A caller may use an argument that is marked `returned` in place of the result.
void Frame::requireReturned(const Elements& result, const Elements& argument) {
  if (result.size() != argument.size())
    throw Unsupported("`returned` on an argument of another type");
  for (const auto& [got, given] : llvm::zip(result, argument))
    context_.undefinedIf(~got.poison & (given.poison | ne(got.bits, given.bits)));
}

void Frame::applyMetadata(Elements& value, const llvm::Instruction& instruction) {
  if (!instruction.hasMetadataOtherThanDebugLoc())
    return;
  using Kind = llvm::LLVMContext;
  const auto integer = [](const llvm::MDOperand& operand) {
    return llvm::mdconst::extract<llvm::ConstantInt>(operand)->getValue();
  };
  const auto number = [&](unsigned kind, uint64_t otherwise) {
    const llvm::MDNode* node = instruction.getMetadata(kind);
    return node ? integer(node->getOperand(0)).getZExtValue() : otherwise;
  };
  Promises promises{.nonNull = instruction.hasMetadata(Kind::MD_nonnull),
                    .alignment = number(Kind::MD_align, 1),
                    .dereferenceable = number(Kind::MD_dereferenceable, 0),
                    .dereferenceableOrNull = number(Kind::MD_dereferenceable_or_null, 0),
                    .defined = instruction.hasMetadata(Kind::MD_noundef)};
  if (const llvm::MDNode* ranges = instruction.getMetadata(Kind::MD_range))
    for (unsigned index = 0; index < ranges->getNumOperands(); index += 2)
      promises.ranges.emplace_back(integer(ranges->getOperand(index)),
                                   integer(ranges->getOperand(index + 1)));
  apply(context_, promises, value, flatten(*instruction.getType(), layout_));
}

Elements Frame::call(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const bool isIntrinsic = callee && callee->isIntrinsic();
  if (call.getIntrinsicID() == llvm::Intrinsic::assume)
    assumeBundles(call);
  else
    refuseBundles(call, slots_);
  // A function with a body applies its own attributes.
  const llvm::AttributeList declared = isIntrinsic ? callee->getAttributes() : llvm::AttributeList();
  std::vector<Operand> arguments;
  for (unsigned index = 0; index < call.arg_size(); ++index) {
    const llvm::Value& value = *call.getArgOperand(index);
    if (value.getType()->isMetadataTy())
      continue;
    Operand& argument = arguments.emplace_back(operandOf(value));
    if (argument.type.addressSpace) {
      argument.facts = factsOf(value);
      argument.facts.alignment = call.getParamAlign(index).valueOrOne().value();
    }
    for (const llvm::AttributeList& attributes : {call.getAttributes(), declared})
      applyAttributes(argument.elements, *value.getType(), attributes.getParamAttrs(index));
  }
  Elements result = call.isInlineAsm()                ? inlineAssembly(call, arguments)
                    : isIntrinsic                     ? callIntrinsic(call, std::move(arguments))
                    : host_ && host_->isUnknown(call) ? callUnknown(call, std::move(arguments))
                                                      : callFunction(call, std::move(arguments));
  for (const llvm::AttributeList& attributes : {call.getAttributes(), declared})
    applyAttributes(result, *call.getType(), attributes.getRetAttrs());
  if (unsigned index = 0; call.getAttributes().hasAttrSomewhere(llvm::Attribute::Returned, &index))
    requireReturned(result, valueOf(*call.getArgOperand(index - llvm::AttributeList::FirstArgIndex)));
  applyMetadata(result, call);
  return result;
}

Elements Frame::callIntrinsic(const llvm::CallBase& call, std::vector<Operand> arguments) {
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  std::string name(id == llvm::Intrinsic::not_intrinsic ? nameOfUnlisted(call, context_.target)
                                                        : llvm::Intrinsic::getBaseName(id));
  const auto append = [&](uint64_t number) {
    arguments.push_back({{context_.defined(context_.graph.constant(32, number))}, ScalarType{32}});
  };
  if (const auto* constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call))
    name = unconstrained(*constrained, name, context_);
  if (const auto* comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&call))
    append(comparison->getPredicate());
  if (id == llvm::Intrinsic::fptrunc_round)
    append(uint64_t(*llvm::convertStrToRoundingMode(textOperand(call, 1))));
  if (id == llvm::Intrinsic::read_register || id == llvm::Intrinsic::read_volatile_register)
    name = "llvm.read_register(" + textOperand(call, 0).str() + ")";
  if (call.getType()->isStructTy() && llvm::StringRef(name).contains(".buffer.load"))
    name += "(tfe)";
  if (id == llvm::Intrinsic::amdgcn_reloc_constant)
    return {context_.defined(relocatedConstant(call))};
  if (id == llvm::Intrinsic::returnaddress && caller_)
    throw Unsupported("llvm.returnaddress in a callee");
  // An argument has its value in inactive lanes too.
  if (id == llvm::Intrinsic::amdgcn_set_inactive_chain_arg &&
      llvm::isa<llvm::Argument>(call.getArgOperand(1)))
    arguments[1].elements = values_.at(call.getArgOperand(1));
  if (llvm::isa<llvm::MemIntrinsic>(call)) {
    keepApart(call, placeOf(arguments[0]), arguments[2].elements[0].bits, true);
    keepWithinObject(*call.getArgOperand(0), placeOf(arguments[0]), arguments[2].elements[0].bits);
  }
  if (llvm::isa<llvm::MemTransferInst>(call)) {
    keepApart(call, placeOf(arguments[1]), arguments[2].elements[0].bits, false);
    keepWithinObject(*call.getArgOperand(1), placeOf(arguments[1]), arguments[2].elements[0].bits);
    markVariablesReadable(*call.getArgOperand(1));
  }
  if (const auto* saved = id == llvm::Intrinsic::stackrestore ? call.getArgOperand(0) : nullptr)
    if (const auto* save = llvm::dyn_cast<llvm::IntrinsicInst>(saved);
        !save || save->getIntrinsicID() != llvm::Intrinsic::stacksave)
      throw Unsupported("llvm.stackrestore of what does not come straight from llvm.stacksave");
  if (id == llvm::Intrinsic::is_constant && isManifestConstant(*call.getArgOperand(0)))
    return {context_.defined(context_.graph.boolean(true))};
  if (context_.wholeWave && call.mayReadFromMemory() && !call.onlyAccessesInaccessibleMemory())
    for (const Operand& argument : arguments)
      if (llvm::any_of(argument.elements, [](const Element& element) { return element.bits.perLane(); }))
        throw Unsupported("memory access in whole-wave mode");
  for (const Frame* frame = this; frame; frame = frame->caller_)
    context_.undefinedIf(context_.graph.boolean(promisesNotToCall(frame->function_, name)));
  const Meaning& meaning = OperationTable::instance()[name];
  Operation operation{context_, std::move(arguments), flatten(*call.getType(), layout_),
                      flagsOf(llvm::cast<llvm::Operator>(call), context_.rules)};
  const llvm::SaveAndRestore seesInactiveLanes(context_.wholeWave,
                                               context_.wholeWave || readsWholeQuads(call));
  Elements results = meaning(operation);
  if (const auto* constrained = llvm::dyn_cast<llvm::ConstrainedFPIntrinsic>(&call)) {
    quietNaNs(operation, results);
    if (constrained->getExceptionBehavior() != llvm::fp::ebIgnore)
      context_.effects.assume("exceptions-unchecked");
  }
  if (context_.hasFrozenChoice && call.isConvergent())
    letLanesChooseApart(operation, results);
  return results;
}

Term Frame::relocatedConstant(const llvm::CallBase& call) const {
  const auto symbol = context_.launch.symbols.find(std::string_view(textOperand(call, 0)));
  if (symbol == context_.launch.symbols.end())
    throw Unsupported("llvm.amdgcn.reloc.constant of a symbol that the code does not name");
  return trunc(symbol->second, 32);
}

void Frame::assumeBundles(const llvm::CallBase& call) {
  for (unsigned index = 0; index < call.getNumOperandBundles(); ++index) {
    const llvm::OperandBundleUse bundle = call.getOperandBundleAt(index);
    const llvm::StringRef tag = bundle.getTagName();
    const auto input = [&](size_t position) {
      return context_.require(valueOf(*bundle.Inputs[position])[0]);
    };
    if (tag == "nonnull") {
      context_.undefinedIf(eq(input(0), 0));
    } else if (tag == "align") {
      const Term address =
          zext(input(0), 64) - (bundle.Inputs.size() > 2 ? sext(input(2), 64) : TermOrNumber(0));
      context_.undefinedIf(ne(address & (zext(input(1), 64) - 1), 0));
    } else if (tag != "ignore") {
      throw Unsupported("llvm.assume with the bundle " + tag.str());
    }
  }
}

Elements Frame::callFunction(const llvm::CallBase& call, std::vector<Operand> arguments) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (!callee)
    throw Unsupported("indirect call");
  if (callee->isDeclaration())
    throw Unsupported("call to an external function");
  const auto* named = llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand()->stripPointerCasts());
  if (callee->isInterposable() || (named && named->isInterposable()))
    throw Unsupported("call to a function that the linker may replace");
  if (callee->isVarArg() || callee->getFunctionType() != call.getFunctionType())
    throw Unsupported("call with other arguments than the callee's");
  unsigned depth = 0;
  for (const Frame* frame = this; frame; frame = frame->caller_)
    if (&frame->function_ == callee || ++depth > deepestCall)
      throw Unsupported("recursive or deeply nested call");
  context_.undefinedIf(context_.graph.boolean(callee->getCallingConv() != call.getCallingConv()));

  std::vector<Elements> values;
  for (unsigned index = 0; index < arguments.size(); ++index) {
    Operand& argument = arguments[index];
    if (llvm::Type* copied = call.getParamByValType(index)) {
      const uint64_t bytes = layout_.getTypeAllocSize(copied);
      const uint64_t alignment =
          callee->getParamAlign(index).value_or(layout_.getABITypeAlign(copied)).value();
      const auto scalar = [&](Term bits) { return Operand{{context_.defined(bits)}, argument.type}; };
      const Operand copy = scalar(context_.effects.allocate(Space::Private, bytes, alignment));
      perform("llvm.memmove", {context_,
                               {copy, argument, scalar(context_.graph.constant(32, bytes)),
                                scalar(context_.graph.boolean(false))}});
      argument = copy;
    }
    values.push_back(std::move(argument.elements));
  }
  Elements result = Frame(context_, globals_, *callee, this, host_).run(values);
  context_.undefinedIf(context_.graph.boolean(call.doesNotReturn()));
  return withFlagsOf(call, std::move(result), context_.rules);
}

Elements Frame::callUnknown(const llvm::CallBase& call, std::vector<Operand> arguments) {
  if (context_.wholeWave)
    throw Unsupported("call in whole-wave mode");
  const llvm::Value& callee = *call.getCalledOperand();
  const bool isNamed = llvm::isa<llvm::Function, llvm::GlobalAlias>(callee.stripPointerCasts());
  const Term pointer = isNamed ? Term() : context_.require(valueOf(callee)[0]);
  Elements result =
      host_->callUnknown(call, pointer, {context_, std::move(arguments), flatten(*call.getType(), layout_)});
  // Such a run is not undefined, so what follows must not say that it is.
  if (llvm::isa<llvm::UnreachableInst>(call.getParent()->getTerminator()) || call.doesNotReturn()) {
    context_.effects.unmodelledIf(context_.guard, "call that does not return");
    context_.guard = context_.graph.boolean(false);
  }
  return withFlagsOf(call, std::move(result), context_.rules);
}

/// The host runs real instructions. Without any, the output registers stay as they were: anything, or the
/// input tied to them.
Elements Frame::inlineAssembly(const llvm::CallBase& call, const std::vector<Operand>& arguments) {
  const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
  std::optional<std::vector<InlineHint>> intrinsics = intrinsicsFor(assembly.getAsmString());
  const auto namesOperand = [](const InlineHint& hint) { return llvm::StringRef(hint.text).contains('$'); };
  // Only the host fills in operands.
  if (intrinsics && host_ && context_.runInstruction && llvm::any_of(*intrinsics, namesOperand))
    intrinsics.reset();
  if (!intrinsics && (!host_ || context_.wholeWave))
    throw Unsupported("inline assembly");
  // No access is moved across a memory clobber, and a wave's accesses take effect in order.
  const auto fence = [&] {
    if (llvm::is_contained(llvm::split(assembly.getConstraintString(), ','), "~{memory}"))
      context_.effects.synchronise({Synchronisation::Kind::Fence, context_.guard});
  };
  if (!intrinsics) {
    fence();
    Elements outputs = host_->runAssembly(call, {context_, arguments, flatten(*call.getType(), layout_)});
    fence();
    return outputs;
  }
  // The compiler does not read the text, so a wait in it does not stop accesses from being moved.
  for (const auto& [name, text] : *intrinsics)
    if (name == "llvm.amdgcn.s.barrier")
      perform(name, {context_});
    else if (context_.runInstruction)
      context_.runInstruction(text, {});
    else
      context_.effects.assume("hints-unchecked");
  fence();
  const llvm::InlineAsm::ConstraintInfoVector constraints = assembly.ParseConstraints();
  const auto argumentOf = [&](int constraint) {
    return std::count_if(constraints.begin(), constraints.begin() + constraint,
                         [](const auto& earlier) { return earlier.hasArg(); });
  };
  Elements result;
  unsigned output = 0;
  for (const llvm::InlineAsm::ConstraintInfo& constraint : constraints) {
    if (constraint.Type != llvm::InlineAsm::isOutput || constraint.isIndirect)
      continue;
    const llvm::Type& type =
        call.getType()->isStructTy() ? *call.getType()->getStructElementType(output++) : *call.getType();
    const std::vector<ScalarType> types = flatten(type, layout_);
    const bool isScalar = llvm::StringRef(constraint.Codes.at(0)).ltrim('{').starts_with("s");
    if (!constraint.hasMatchingInput()) {
      if (isScalar)
        context_.effects.assume("lanes-choose-alike");
      for (const ScalarType& element : types)
        result.push_back(context_.defined(context_.graph.arbitrary(element.width)));
      continue;
    }
    const Operand& tied = arguments.at(argumentOf(constraint.MatchingInput));
    if (tied.elements.size() != types.size() || tied.type.width != types[0].width)
      throw Unsupported("inline assembly that ties different types");
    llvm::append_range(result, isScalar ? perform("llvm.amdgcn.readfirstlane", {context_, {tied}, types})
                                        : tied.elements);
  }
  return result;
}

} // namespace wavecheck::ir
