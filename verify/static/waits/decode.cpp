#include "codegen/target/cdna5.h"
#include "semantics/isa/blocks.h"
#include "semantics/isa/description.h"
#include "support/errors.h"
#include "verify/static/waits/counted_code.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <tuple>

namespace wavecheck::waits {
namespace {

using llvm::StringRef;

/// The spans of the vector registers that an instruction reads, in one role or in any.
Spans vectorSources(const Description& description, std::optional<OperandRole> role = {}) {
  Spans spans;
  for (const RegisterUse& use : description.reads)
    if (use.reg.file == RegisterFile::Vgpr && role.value_or(use.role) == use.role)
      spans.push_back(spanOf(use.reg));
  return spans;
}

bool isCoherent(const Instruction& instruction) {
  return llvm::any_of(instruction.modifiers, [](const Modifier& modifier) {
    return llvm::is_contained({"glc", "dlc", "sc0", "sc1", "scope"}, StringRef(modifier.name));
  });
}

bool synchronises(const Instruction& instruction, const Description& description) {
  const MemoryClass memory = description.memory;
  if (description.hasAny({Trait::Barrier, Trait::Sleeps, Trait::Message}) || description.toLds ||
      memory == MemoryClass::Atomic || memory == MemoryClass::Cache || description.space == MemorySpace::Gds)
    return true;
  return isCoherent(instruction) ||
         (description.unit == ExecutionUnit::Smem && memory == MemoryClass::Store) ||
         (description.unit == ExecutionUnit::Lds && memory == MemoryClass::None);
}

/// llvm.trap does not come back, and any block may follow it.
bool entersTrapHandler(const Instruction& instruction, const Description& description) {
  return description.branching == Branching::Trap && !instruction.operands.empty() &&
         instruction.operands[0].integer == 2;
}

/// The barrier that an instruction names, unless that is in M0.
std::optional<uint16_t> barrierOf(const Instruction& instruction) {
  if (instruction.operands.empty() || instruction.operands[0].kind != Operand::Kind::Integer)
    return std::nullopt;
  return instruction.operands[0].integer;
}

struct HoldOrder {
  static auto key(const Hold& hold) {
    return std::tie(hold.counter, hold.queue, hold.results, hold.sources, hold.writeOrder, hold.dueAtReturn,
                    hold.hidesCounts, hold.isCallers, hold.barrier, hold.outlastedBy);
  }
  bool operator()(const Hold& a, const Hold& b) const { return key(a) < key(b); }
};

class Decoder {
public:
  Decoder(const MachineFunction& function, const Target& target, const WaitContext& context,
          Liberties liberties)
      : function_(function), target_(target), context_(context), liberties_(liberties) {}

  CountedCode decode() {
    const FunctionBlocks blocks(function_);
    code_.generation = target_.generation;
    code_.limits = counterLimits(target_.generation);
    code_.steps.resize(function_.instructions.size() + 1);
    for (index_ = 0; index_ < function_.instructions.size(); ++index_) {
      decodeInstruction(function_.instructions[index_]);
      llvm::append_range(step().successors, blocks.after(index_));
      step().returns = blocks.returnsAt(index_);
      returns_ |= step().returns;
    }
    step().returns = context_.returnsAtEnd.value_or(function_.returnsToEpilog);
    if (isCalled())
      holdCallersOperations();
    code_.countersStall = from(Generation::Gfx12) || !canFillCounter() || takes(Liberty::CountersStall);
    return std::move(code_);
  }

private:
  bool from(Generation generation) const { return target_.generation >= generation; }
  CountedStep& step() { return code_.steps[index_]; }

  bool takes(Liberty liberty) {
    code_.relevant |= bitOf(liberty);
    return liberties_ & bitOf(liberty);
  }

  uint32_t intern(Hold hold) {
    hold.counter = counterOn(target_.generation, hold.counter);
    auto [entry, isNew] = holdIndex_.try_emplace(hold, code_.holds.size());
    if (isNew)
      code_.holds.push_back(std::move(hold));
    return entry->second;
  }

  void begin(Hold hold) {
    // The compiler does not count inline assembly, and its store harms no register of the caller.
    if (index_ < function_.instructions.size() && function_.instructions[index_].isInline &&
        hold.results.empty() && !hold.isCallers)
      hold.dueAtReturn = false;
    step().holds.push_back(intern(std::move(hold)));
  }

  /// The path with the fewest later operations passes no instruction twice, so loops add nothing.
  bool canFillCounter() const {
    std::array<size_t, counterCount> issued{};
    for (const CountedStep& issuing : code_.steps)
      for (uint32_t hold : issuing.holds)
        if (auto counter = static_cast<size_t>(code_.holds[hold].counter);
            ++issued[counter] > code_.limits[counter])
          return true;
    return false;
  }

  bool isCalled() const {
    // A bare list of instructions is a fragment, with no entry.
    if (context_.isCalled && !function_.name.empty())
      return *context_.isCalled;
    return context_.isCalled.value_or(true) && returns_;
  }

  /// A caller waits for nothing, so any register may be the one that it is still loading or exporting.
  void holdCallersOperations() {
    Spans vector{wholeFile(RegisterFile::Vgpr), wholeFile(RegisterFile::Agpr)};
    auto hold = [&](Counter counter, Spans results, Spans sources = {}) {
      code_.entryHolds.push_back(intern({.counter = counter,
                                         .results = std::move(results),
                                         .sources = std::move(sources),
                                         .isCallers = true}));
    };
    hold(Counter::Load, vector);
    hold(Counter::Data, vector);
    hold(Counter::Scalar, {wholeFile(RegisterFile::Sgpr), wholeFile(RegisterFile::Vcc)});
    if (isCdna5(target_))
      return;
    hold(Counter::Export, {}, {wholeFile(RegisterFile::Vgpr), wholeFile(RegisterFile::Exec)});
    if (from(Generation::Gfx12)) {
      hold(Counter::Sample, vector);
      hold(Counter::Bvh, vector);
    }
  }

  void useRegisters(const Description& description) {
    // Whatever keeps part of a register also writes it, and no operation returns into EXEC.
    for (const RegisterUse& use : description.reads)
      if (use.role != OperandRole::Kept && use.reg.file != RegisterFile::Exec)
        step().reads.push_back(spanOf(use.reg));
    for (const RegisterUse& use : description.writes)
      step().writes.push_back(spanOf(use.reg));
    if (description.readsScc)
      step().reads.push_back(sccSpan());
    if (description.writesScc)
      step().writes.push_back(sccSpan());
    // Which register an index picks is a value, and values are not followed.
    if (description.has(Trait::Indexed) && !takes(Liberty::Indexing)) {
      bool picksVector = description.isVectorAlu() || description.has(Trait::SetsIndexing);
      step().reads.push_back(wholeFile(picksVector ? RegisterFile::Vgpr : RegisterFile::Sgpr));
    }
  }

  void decodeInstruction(const Instruction& instruction) {
    const Description description = describeInstruction(instruction, target_);
    step().waits = description.waits;
    step().isWait = description.has(Trait::CounterWait);
    step().calls = description.branching == Branching::Call || entersTrapHandler(instruction, description);
    step().synchronises = synchronises(instruction, description);
    if (description.has(Trait::BarrierWait))
      step().awaitedBarrier = barrierOf(instruction);
    useRegisters(description);
    if (isCdna5(target_))
      followTranslations(description);
    if (context_.awaitsCopies && description.has(Trait::BarrierSignal))
      step().writes.push_back(ldsSpan());
    if (description.counters.empty())
      return;
    if (description.hasAny({Trait::Async, Trait::Tensor}))
      beginCopy(description);
    else if (description.isVectorMemory())
      beginVectorMemory(description);
    else if (description.unit == ExecutionUnit::Lds)
      beginDataShare(description);
    else if (description.unit == ExecutionUnit::LdsDirect)
      beginInOrder({Counter::Export, Queue::Parameter, step().writes, {}, Queue::Parameter});
    else if (description.unit == ExecutionUnit::Export)
      beginExport(instruction);
    else
      beginScalar(instruction, description);
  }

  /// An access whose page is missing is made again from its registers, so they must last until its address
  /// has been translated. These rules are LLVM's: the guide only names the counter.
  void followTranslations(const Description& description) {
    const bool isScalar = description.unit == ExecutionUnit::Smem;
    const bool isVector = description.isVectorMemory() && !description.has(Trait::Tensor);
    const bool drainsAll = description.branching != Branching::None ||
                           description.hasAny({Trait::SetRegister, Trait::GetRegister, Trait::Message,
                                               Trait::BarrierSignal, Trait::BarrierWait});
    step().drainsScalarTranslations = drainsAll || isVector;
    step().drainsVectorTranslations = drainsAll || isScalar;
    if ((!isScalar && !isVector) || !target_.has("xnack-support") || function_.instructions[index_].isInline)
      return;
    // LLVM makes no such wait for an asynchronous copy.
    if (description.has(Trait::Async))
      return;
    Hold hold{.counter = Counter::Translation,
              .queue = isVector ? Queue::Translation : Queue::Unordered,
              .dueAtReturn = false};
    for (const RegisterUse& use : description.reads)
      if (description.memory != MemoryClass::Cache && use.role != OperandRole::Kept)
        hold.sources.push_back(spanOf(use.reg));
    hold.outlastedBy = isScalar                       ? Counter::Scalar
                       : description.counters.empty() ? Counter::Load
                                                      : description.counters.front();
    begin(std::move(hold));
  }

  /// Here too, only the source can show that the addresses in LDS meet.
  void beginCopy(const Description& description) {
    const bool readsLds = description.memory == MemoryClass::Store;
    Hold hold{.counter = description.counters.front(),
              .queue = description.has(Trait::Tensor) ? Queue::Tensor
                       : readsLds                     ? Queue::CopyFromLds
                                                      : Queue::CopyToLds,
              .dueAtReturn = context_.awaitsCopies};
    if (description.memory != MemoryClass::Atomic &&
        (context_.awaitsCopies || !takes(Liberty::LdsLoadsApart)))
      (readsLds ? hold.sources : hold.results).push_back(ldsSpan());
    begin(std::move(hold));
  }

  void beginInOrder(Hold hold) {
    step().writeOrder = hold.writeOrder;
    // Nothing that is checked depends on the store counter.
    if (hold.counter != Counter::Store)
      begin(std::move(hold));
  }

  void beginScalar(const Instruction& instruction, const Description& description) {
    bool answersByWait = description.has(Trait::BarrierSignal) && takes(Liberty::BarrierWaitAnswers);
    // Messages that return a value keep their order only among themselves.
    begin({.counter = Counter::Scalar,
           .queue =
               description.has(Trait::Message) && description.returnsData ? Queue::Message : Queue::Unordered,
           .results = step().writes,
           .dueAtReturn = description.memory != MemoryClass::Cache,
           .barrier = answersByWait ? barrierOf(instruction) : std::nullopt});
  }

  void beginDataShare(const Description& description) {
    bool isGds = llvm::is_contained(description.counters, Counter::Export);
    Queue queue = isGds ? Queue::Gds : Queue::Lds;
    beginInOrder({Counter::Data, queue, step().writes, {}, queue});
    if (isGds) {
      Spans sources = vectorSources(description);
      sources.push_back(wholeFile(RegisterFile::Exec));
      begin({.counter = Counter::Export,
             .queue = Queue::GdsData,
             .sources = std::move(sources),
             .dueAtReturn = false});
    }
    if (description.space == MemorySpace::Lds)
      (description.memory == MemoryClass::Store ? step().writes : step().reads).push_back(ldsSpan());
  }

  void beginExport(const Instruction& instruction) {
    StringRef destination = instruction.operands.empty() ? "" : StringRef(instruction.operands[0].name);
    Queue queue = destination.starts_with("pos")     ? Queue::PositionExport
                  : destination.starts_with("param") ? Queue::ParameterExport
                  : destination.starts_with("prim")  ? Queue::PrimitiveExport
                  : destination.starts_with("dual")  ? Queue::BlendExport
                                                     : Queue::ColorExport;
    Spans sources = step().reads;
    sources.push_back(wholeFile(RegisterFile::Exec));
    begin({.counter = Counter::Export, .queue = queue, .sources = std::move(sources)});
  }

  void beginVectorMemory(const Description& description) {
    if (description.memory == MemoryClass::Cache) {
      // Leaving out a write-back only makes the counts of later waits stricter.
      if (!description.has(Trait::WritesBack))
        begin({.counter = Counter::Load, .queue = Queue::Load, .dueAtReturn = false});
      return;
    }
    if (description.unit == ExecutionUnit::Flat)
      return beginFlat(description);
    beginInOrder(vectorHold(description));
    if (llvm::is_contained(description.counters, Counter::Export))
      begin({.counter = Counter::Export,
             .queue = Queue::StoreData,
             .sources = vectorSources(description, OperandRole::Data),
             .dueAtReturn = false});
  }

  Hold vectorHold(const Description& description) {
    Hold hold{description.counters.front(), Queue::Load, step().writes};
    if (hold.counter == Counter::Store)
      return {.counter = Counter::Store, .queue = Queue::Store, .dueAtReturn = false};
    bool samples = description.has(Trait::Samples);
    Queue kind = description.has(Trait::RayTracing) ? Queue::Bvh : (samples ? Queue::Sample : Queue::Load);
    if (from(Generation::Gfx12) ||
        (samples && from(Generation::Gfx10) && !takes(Liberty::SamplesCountInOrder)))
      hold.queue = kind;
    if (!from(Generation::Gfx12) && !hold.results.empty() && takes(Liberty::LoadsWriteInOrder))
      hold.writeOrder = from(Generation::Gfx10) ? kind : Queue::Load;
    // Addresses are values too, so only the source can show that the compiler had to wait.
    if (description.toLds && (context_.ldsIsOneObject || !takes(Liberty::LdsLoadsApart)))
      hold.results.push_back(ldsSpan());
    return hold;
  }

  bool nextFlatReachesLds() {
    // A group that may be split has no LDS.
    if (target_.has("tgsplit"))
      return false;
    if (flats_ < context_.eachFlatReachesLds.size())
      return context_.eachFlatReachesLds[flats_++];
    if (target_.has("flat-global-insts"))
      return true;
    return context_.flatReachesLds ? *context_.flatReachesLds : !takes(Liberty::FlatIsGlobal);
  }

  /// Some lanes of a flat access may go to LDS and the others to memory, each on its own counter.
  void beginFlat(const Description& description) {
    bool reachesLds = nextFlatReachesLds();
    Hold memory = vectorHold(description);
    if (reachesLds) {
      Hold lds{Counter::Data, Queue::Lds, step().writes, {}, Queue::Lds};
      if (!from(Generation::Gfx10) || (!from(Generation::Gfx12) && !takes(Liberty::FlatCountsInOrder))) {
        memory.queue = lds.queue = Queue::Unordered;
        memory.hidesCounts = lds.hidesCounts = true;
      }
      begin(std::move(lds));
    }
    beginInOrder(std::move(memory));
    // Each part keeps its place in one queue, and may overtake what is in the other.
    if (reachesLds)
      step().writeOrder = Queue::Unordered;
  }

  const MachineFunction& function_;
  const Target& target_;
  const WaitContext& context_;
  Liberties liberties_;
  CountedCode code_;
  std::map<Hold, uint32_t, HoldOrder> holdIndex_;
  size_t index_ = 0;
  size_t flats_ = 0;
  bool returns_ = false;
};

} // namespace

CountedCode decode(const MachineFunction& function, const Target& target, const WaitContext& context,
                   Liberties liberties) {
  try {
    return Decoder(function, target, context, liberties).decode();
  } catch (const InputError&) {
    // One function that jumps into another need not stop the check of the rest.
    throw Unsupported("a branch to no label of its function");
  }
}

} // namespace wavecheck::waits
