#include "verify/comparisons/unknown_call.h"

#include "codegen/target/cdna5.h"
#include "semantics/ir/frame.h"
#include "semantics/ir/host.h"
#include "semantics/isa/memory.h"
#include "semantics/state/call_record.h"
#include "semantics/state/flat_scratch.h"
#include "support/errors.h"
#include "verify/comparisons/machine_call.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/Instructions.h>

namespace wavecheck {
namespace {

constexpr Register ldsKernelId{RegisterFile::Sgpr, 15};
constexpr unsigned stackAlignment = 16;
constexpr size_t mostCallsWithInputs = 8;
/// In an argument's record, this is beyond the bytes of any object.
constexpr unsigned sameObjectOffset = 2048;

/// Each word that a callee could be free to change, VCC, M0 and SCC aside.
void forEachRegister(llvm::function_ref<void(const Register&)> visit) {
  for (const auto& [file, count] : {std::pair(RegisterFile::Sgpr, 106U), std::pair(RegisterFile::Vgpr, 256U),
                                    std::pair(RegisterFile::Agpr, 256U)})
    for (unsigned index = 0; index < count; ++index)
      visit({file, index});
}

void spoilRegisters(const Abi& abi, Wave& wave) {
  Graph& graph = wave.graph();
  forEachRegister([&](const Register& reg) {
    if (wave.isDeclared(reg) && !isCalleeSaved(abi, wave.target(), reg))
      wave.write(reg, graph.junk(32, isVector(reg) ? Scope::Lane : Scope::Wave));
  });
  wave.setVcc(graph.junk(graph.waveSize(), Scope::Wave));
  if (graph.waveSize() == 32)
    wave.set({RegisterFile::Vcc, 1}, graph.junk(32, Scope::Wave));
  wave.set({RegisterFile::M0}, graph.junk(32, Scope::Wave));
  wave.setScc(graph.junk(1, Scope::Wave));
}

void forEachWord(const LentObject& object, llvm::function_ref<void(unsigned offset, unsigned bytes)> visit) {
  for (unsigned offset = 0; offset < object.bytes; offset += 4)
    visit(offset, std::min(4U, object.bytes - offset));
}

/// The source's objects lie elsewhere than the code's.
bool holdsOwnAddress(Term value) {
  return dependsOn(value, Role::Doubt) && llvm::any_of(variablesOf(value), [](Term variable) {
           return llvm::StringRef(variable.graph().variable(variable).name).starts_with("object-addresses");
         });
}

/// GlobalISel extends a narrow argument on the stack only as far as its callees load it.
unsigned widthOnStack(const Piece& piece, const Target& target) {
  const bool isExtended = piece.filling == Filling::Zeros || piece.filling == Filling::Sign;
  if (!isExtended || !target.globalISel || piece.location.kind != AbiWord::Kind::Stack || piece.from != 0)
    return UINT_MAX;
  return piece.width == 1 ? 8 : piece.width <= 16 && target.generation >= gfx8 ? 16 : UINT_MAX;
}

struct ImplicitInput {
  Special special;
  const char* attribute;
  const char* name;
};
constexpr ImplicitInput implicitInputs[] = {
    {Special::DispatchPointer, "dispatch-ptr", "the dispatch pointer"},
    {Special::QueuePointer, "queue-ptr", "the queue pointer"},
    {Special::ImplicitArgPointer, "implicitarg-ptr", "the pointer to the implicit arguments"},
    {Special::DispatchId, "dispatch-id", "the dispatch id"},
    {Special::WorkGroupX, "workgroup-id-x", "the work-group's X id"},
    {Special::WorkGroupY, "workgroup-id-y", "the work-group's Y id"},
    {Special::WorkGroupZ, "workgroup-id-z", "the work-group's Z id"}};

} // namespace

/// What one call gives its callee, and what it gets back. A pure callee's answer is a function of what it is
/// given. Any other's depends on the number of the call, and what it is given is recorded.
class UnknownCalls::Handover {
public:
  Handover(UnknownCalls& calls, const CallForm& form, Term callee, Term guard, Term exec)
      : calls_(calls), form_(form), graph_(guard.graph()), guard_(guard),
        key_(graph_.input("callee-answers", 32, Scope::Lane)) {
    calls.effects_.assume("unknown-callees");
    if (!form.isPure) {
      number_ = calls.effects_.beginCall(guard);
      key_ = mix(key_, zext(number_, 32));
      if (const Term epoch = calls.effects_.epoch())
        key_ = mix(key_, epoch);
    }
    give(call_record::Callee, 0, {callee, {}});
    if (form.isConvergent)
      give(call_record::Exec, 0, {exec, {}});
  }

  void giveValue(unsigned argument, Elements elements, const Target& target) {
    for (const Piece& piece : form_.abi.arguments[argument].pieces)
      if (const unsigned width = widthOnStack(piece, target); width < elements[piece.element].bits.width())
        elements[piece.element].bits = trunc(elements[piece.element].bits, width);
    unsigned offset = 0;
    for (const Element& element : elements) {
      const unsigned bytes = llvm::divideCeil(element.bits.width(), 8);
      give(call_record::FirstArgument + argument, offset,
           {zext(element.bits, 8 * bytes), element.poison ? sext(element.poison, bytes) : Term()});
      offset += llvm::alignTo(bytes, 8);
    }
  }

  /// `pointer` is a private address.
  void giveObject(unsigned argument, Term pointer) {
    const LentObject& object = *form_.objects[argument];
    forEachWord(object, [&](unsigned offset, unsigned bytes) {
      give(call_record::FirstArgument + argument, offset,
           calls_.effects_.load({Space::Private, pointer - object.offset + offset, bytes, guard_}));
    });
    if (!form_.abi.arguments[argument].pointee) {
      calls_.effects_.assume("lent-addresses");
      // The callee can tell whether two of its pointers lead into one object.
      for (const auto [index, start] : llvm::enumerate(starts_))
        give(call_record::FirstArgument + argument, sameObjectOffset + 4 * index,
             {zext(eq(start, pointer - object.offset), 8), {}});
      starts_.push_back(pointer - object.offset);
    }
    if (object.isWritten)
      lent_.emplace_back(argument, pointer - object.offset);
  }

  /// Overwrites the objects that were given, and returns the result's elements.
  std::vector<Term> finish() {
    if (form_.isPure)
      notePureCall();
    for (const auto& [argument, start] : lent_)
      forEachWord(*form_.objects[argument], [&](unsigned offset, unsigned bytes) {
        calls_.effects_.store({Space::Private, start + offset, bytes, guard_},
                              {answer((argument + 1) << 20 | offset, 8 * bytes), {}});
      });
    std::vector<Term> elements;
    const std::vector<ir::ScalarType> types =
        ir::flatten(*form_.type->getReturnType(), calls_.callees_.followed().front()->getDataLayout());
    for (const auto [index, type] : llvm::enumerate(types))
      elements.push_back(resultElement(index, type));
    for (const Piece& piece : form_.abi.result)
      if (isWidened(piece.filling))
        elements[piece.element] = quietIfNaN({elements[piece.element], *types[piece.element].format}).bits;
    return elements;
  }

private:
  void notePureCall() {
    const auto* callee = llvm::dyn_cast<llvm::Function>(form_.callee);
    if (calls_.launch_.comparesCommands && !(callee && callee->isSpeculatable()))
      calls_.effects_.command(
          {WaveCommand::Kind::PureCall, guard_, "", key_, callee && callee->willReturn() ? Term() : guard_});
  }

  void give(unsigned field, unsigned offset, Bytes value) {
    if (!form_.isPure)
      return calls_.effects_.record(field, offset, value);
    const Term words = zext(value.bits, llvm::alignTo(value.bits.width(), 32));
    for (unsigned low = 0; low < words.width(); low += 32)
      key_ = mix(key_, extract(words, low, 32));
  }

  Term answer(uint32_t place, unsigned width) const {
    std::vector<Term> words;
    for (unsigned word = 0; 32 * word < width; ++word)
      words.push_back(mix(key_, key_.like(place + word)));
    return trunc(join(words), width);
  }

  /// The first calls return inputs, which tests give values that suit their type.
  Term resultElement(unsigned index, const ir::ScalarType& type) const {
    Term value = answer(index << 8, type.width);
    const std::string name = form_.callee ? "@" + form_.callee->getName().str() : "indirect callee";
    const bool hasInputs = !form_.isPure && !calls_.effects_.epoch();
    for (size_t call = 0; hasInputs && call < std::min(calls_.callees_.siteCount(), mostCallsWithInputs);
         ++call)
      if (const Term isThis = eq(number_, int64_t(call)); !isThis.isZero())
        value = ite(
            isThis,
            graph_.input(name + " in call " + std::to_string(call + 1) + "[" + std::to_string(index) + "]",
                         type.width, Scope::Lane, ir::hintFor(type)),
            value);
    return value;
  }

  UnknownCalls& calls_;
  const CallForm& form_;
  Graph& graph_;
  Term guard_;
  Term key_;
  Term number_;
  std::vector<std::pair<unsigned, Term>> lent_;
  std::vector<Term> starts_;
};

UnknownCalls::UnknownCalls(const UnknownCallees& callees, const Abi& root, const Launch& launch, Side side,
                           Effects& effects)
    : callees_(callees), root_(root), launch_(launch), effects_(launch, side, callees, effects) {}

Term UnknownCalls::addressOf(const llvm::GlobalValue& callee) const {
  const auto found = launch_.symbols.find(std::string_view(callee.getName()));
  return found == launch_.symbols.end() ? Term() : found->second;
}

/// A function that is also called by name would be run, or be called in another form.
void UnknownCalls::refuseOtherCallees(const CallForm& form, Term destination, Term guard) {
  if (form.callee && destination == addressOf(*form.callee))
    return;
  std::vector<const llvm::GlobalValue*> others(callees_.followed().begin() + 1, callees_.followed().end());
  for (const CallForm& other : callees_.forms())
    if (other.callee && &other != &form)
      others.push_back(other.callee);
  for (const llvm::GlobalValue* other : others)
    if (const Term address = addressOf(*other))
      effects_.unmodelledIf(guard & eq(destination, address),
                            "call through a register of a function that is also called by name");
}

Elements UnknownCalls::callFromSource(const llvm::CallBase& call, Term pointer,
                                      const ir::Operation& operation) {
  ir::Context& context = operation.context;
  const CallForm& form = *callees_.formOf(call);
  if (!form.callee) {
    if (llvm::is_contained(llvm::make_second_range(launch_.symbols), pointer))
      throw Unsupported("indirect call whose callee is known");
    context.undefinedIf(eq(pointer, 0));
    if (call.isConvergent())
      effects_.assume("indirect-calls-together");
    refuseOtherCallees(form, pointer, context.guard);
  }
  const Term callee = form.callee ? addressOf(*form.callee) : zext(pointer, 64);
  Handover handover(*this, form, callee, context.guard, ballot(context.guard));
  for (const auto [index, operand] : llvm::enumerate(operation.operands)) {
    if (form.objects[index]) {
      const Term pointer = context.require(operand.elements[0]);
      const bool hasBase = pointer.width() == 64 && isCdna5(context.target);
      handover.giveObject(index, hasBase ? flat_scratch::toPrivate(pointer) : trunc(pointer, 32));
      continue;
    }
    const ArgumentLayout& layout = form.abi.arguments[index];
    const std::vector<ir::ScalarType> types =
        ir::flatten(*form.type->getParamType(index), call.getDataLayout());
    Elements elements = operand.elements;
    for (Element& element : elements) {
      if (holdsOwnAddress(element.bits))
        throw Unsupported("address of an alloca or LDS variable handed to an unknown callee");
      element = layout.uniform ? ir::asUniform(context, element) : element;
      element = form.isPure ? Element{context.freeze(element)} : element;
    }
    for (const Piece& piece : layout.pieces)
      elements[piece.element].bits =
          asPassed(piece, elements[piece.element].bits, types[piece.element].format);
    handover.giveValue(index, std::move(elements), context.target);
  }
  Elements result;
  for (const Term bits : handover.finish())
    result.push_back(context.defined(bits));
  return result;
}

const CallForm& UnknownCalls::formAt(Term destination) const {
  const std::deque<CallForm>& forms = callees_.forms();
  const std::vector<Term> variables = variablesOf(destination);
  std::vector<const CallForm*> likely;
  for (const CallForm& form : forms) {
    const Term address = form.callee ? addressOf(*form.callee) : Term();
    if (address == destination)
      return form;
    if (address && llvm::is_contained(variables, variablesOf(address).front()))
      likely.push_back(&form);
  }
  if (const auto indirect = llvm::find_if(forms, [](const CallForm& form) { return !form.callee; });
      indirect != forms.end())
    return *indirect;
  // What is made from no callee's address is wrong in any form.
  if (forms.size() > 1 && (likely.size() > 1 || (likely.empty() && dependsOn(destination, Role::Internal))))
    throw Unsupported("call whose callee the code does not show");
  return likely.empty() ? forms.front() : *likely.front();
}

void UnknownCalls::checkInputs(const CallForm& form, const Wave& wave, const Wave& entry) {
  const auto require = [&](Term holds, const std::string& what) {
    effects_.faultIf(wave.guard() & ~holds, "a callee is not given " + what);
  };
  const auto requireUnchanged = [&](const Register& reg, const std::string& what) {
    require(eq(wave.get(reg), entry.get(reg)), what);
  };
  require(ne(wave.exec(), 0), "any active lane");
  require(eq(wave.mode(), entry.mode()), "the MODE that it expects");
  const MachineCall expected(form.abi, wave.target(), launch_, {});
  for (const auto& [special, reg] : form.abi.specials) {
    const auto* input =
        llvm::find_if(implicitInputs, [&](const auto& each) { return each.special == special; });
    if (input != std::end(implicitInputs) && reg.file == RegisterFile::Sgpr &&
        callees_.passes(form, input->attribute))
      require(eq(wave.get(reg), expected.specialValue(special, reg)), input->name);
    for (unsigned axis = 0; axis < 3 && special == Special::PackedWorkItems; ++axis)
      if (callees_.passes(form, std::string("workitem-id-") + "xyz"[axis]))
        require(~wave.active() |
                    eq(extract(wave.read(reg), 10 * axis, 10), trunc(launch_.workItemId[axis], 10)),
                std::string("the work-item's ") + "XYZ"[axis] + " id");
    if (special != Special::ScratchDescriptor)
      continue;
    // An entry point makes its own descriptor, with its wave's offset in the base.
    const Term made = wave.get(reg), given = scratchDescriptor(wave.graph());
    require(launch_.inheritsScratch ? eq(made, given)
                                    : eq(extract(made, 64, 32), extract(given, 64, 32)) & bit(made, 119),
            "the scratch descriptor");
    requireDescriptorSetUp(wave, wave.guard(), made);
  }
  effects_.assume("scratch-setup");
  if (root_.isEntryPoint())
    return requireFlatScratchSetUp(wave, wave.guard());
  requireUnchanged({RegisterFile::FlatScratch, 0, 2}, "FLAT_SCRATCH");
  if (callees_.passes(form, "lds-kernel-id"))
    requireUnchanged(ldsKernelId, "the kernel's number for LDS");
}

Term UnknownCalls::stackPointerOf(const CallForm& form, const Wave& wave) {
  const Term given = wave.get({RegisterFile::Sgpr, 32});
  const unsigned scale = form.abi.scalesStackPointer ? wave.graph().waveSize() : 1;
  const Term pointer = scale == 1 ? given : perLaneOffset(wave, given);
  effects_.faultIf(wave.guard() & (ne(given & (stackAlignment * scale - 1), 0) |
                                   uge(pointer - launch_.stackPointer, own_memory::frameBytes / 2)),
                   "a callee is not given an aligned stack pointer above its caller's");
  if (launch_.declaredStackBytes)
    effects_.unprovedIf(wave.guard() & ugt(pointer - launch_.stackPointer, *launch_.declaredStackBytes),
                        "a callee's frame may begin beyond the stack that the code declares");
  return pointer;
}

void UnknownCalls::callFromCode(Wave& wave, Term destination, const Wave& entry) {
  const CallForm& form = formAt(destination);
  const Abi& abi = form.abi;
  const Term guard = wave.guard() & wave.active();
  refuseOtherCallees(form, destination, guard);
  // No record of such a call is compared.
  if (form.isPure)
    effects_.faultIf(wave.guard() & ne(destination, addressOf(*form.callee)),
                     "a call of something that the source does not call");
  checkInputs(form, wave, entry);
  const Term stack = stackPointerOf(form, wave);
  const auto wordAt = [&](AbiWord word) {
    return word.kind == AbiWord::Kind::Stack
               ? effects_.load({Space::Private, stack + 4 * int64_t{word.index}, 4, guard}).bits
               : wave.read(registerAt(word));
  };
  const auto inFrame = [&](Term pointer, const LentObject& object) {
    if (pointer.width() == 64 && isCdna5(wave.target()))
      pointer = flat_scratch::inModel(launch_, pointer);
    const Term low = trunc(pointer, 32), size = stack - launch_.stackPointer;
    Term fits = uge(size, object.bytes) &
                ule(low - object.offset - launch_.stackPointer, size - object.bytes) &
                eq(low & (object.alignment - 1), 0);
    if (pointer.width() == 64)
      fits = fits & eq(extract(pointer, 32, 32), launch_.privateAperture);
    effects_.faultIf(guard & ~fits, "a callee is not given the address of an object in its caller's frame");
    if (object.statedAlignment > object.alignment)
      effects_.unprovedIf(guard & ne(low & (object.statedAlignment - 1), 0),
                          "a callee may be given an object that is less aligned than the source's");
    return low;
  };

  Handover handover(*this, form, destination, guard, wave.exec());
  for (const auto [index, layout] : llvm::enumerate(abi.arguments)) {
    Elements elements;
    for (const Term bits : elementsIn(layout.pieces, wordAt))
      elements.push_back({bits});
    if (layout.pointee)
      handover.giveObject(index, stack + 4 * int64_t{layout.pointee->index});
    else if (form.objects[index])
      handover.giveObject(index, inFrame(elements[0].bits, *form.objects[index]));
    else
      handover.giveValue(index, std::move(elements), wave.target());
  }
  const llvm::DataLayout& layout = callees_.followed().front()->getDataLayout();
  llvm::Type* type = form.type->getReturnType();
  const Term resultPointer = abi.resultPointer ? inFrame(wordAt(*abi.resultPointer),
                                                         {.bytes = unsigned(layout.getTypeStoreSize(type))})
                                               : Term();
  const std::vector<Term> result = handover.finish();
  // A callee may use the lanes that are off too, to save registers.
  effects_.spoilStack(stack, wave.guard());
  spoilRegisters(abi, wave);
  for (const auto& [reg, word] : registersHolding(wave.graph(), abi.result, result))
    wave.write(reg, word);
  if (resultPointer)
    storeResult(effects_, resultPointer, guard, leavesOf(type, layout), result, {});
}

std::vector<Register> registersOfCalls(const UnknownCallees& callees, const Abi& root, const Target& target) {
  std::vector<Register> registers;
  const auto addPieces = [&](llvm::ArrayRef<Piece> pieces) {
    for (const Piece& piece : pieces)
      if (piece.location.kind != AbiWord::Kind::Stack)
        registers.push_back(registerAt(piece.location));
  };
  for (const CallForm& form : callees.forms()) {
    registers.insert(registers.end(), {ldsKernelId, Register{RegisterFile::Vgpr, 0}});
    addPieces(form.abi.result);
    for (const ArgumentLayout& layout : form.abi.arguments)
      addPieces(layout.pieces);
    llvm::append_range(registers, llvm::make_second_range(form.abi.specials));
    forEachRegister([&](const Register& reg) {
      if (isCalleeSaved(root, target, reg) && !isCalleeSaved(form.abi, target, reg))
        registers.push_back(reg);
    });
  }
  return registers;
}

} // namespace wavecheck
