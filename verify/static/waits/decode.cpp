#include "support/errors.h"
#include "verify/static/waits/program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <initializer_list>
#include <tuple>

namespace wavecheck::waits {
namespace {

using llvm::StringRef;
using Words = std::initializer_list<StringRef>;

bool startsWithAny(StringRef text, Words words) {
  return llvm::any_of(words, [&](StringRef word) { return text.starts_with(word); });
}

bool containsAny(StringRef text, Words words) {
  return llvm::any_of(words, [&](StringRef word) { return text.contains(word); });
}

bool isRegister(const Instruction& instruction, size_t index, RegisterFile file) {
  return index < instruction.operands.size() && instruction.operands[index].kind == Operand::Kind::Register &&
         instruction.operands[index].reg.file == file;
}

bool isSetPc(StringRef mnemonic) { return mnemonic == "s_setpc_b64" || mnemonic == "s_set_pc_i64"; }

bool isReturn(const Instruction& instruction) {
  return isSetPc(instruction.mnemonic) && isRegister(instruction, 0, RegisterFile::Sgpr) &&
         instruction.operands[0].reg.index == 30;
}

bool atomicReturns(const Instruction& instruction) {
  if (const Modifier* hint = instruction.modifier("th"))
    return hint->values.empty() ? StringRef(hint->text).contains("RETURN") : hint->values[0] & 1;
  return instruction.modifier("glc") || instruction.modifier("sc0");
}

/// Keeps the half of a single register that a 16-bit access touches.
void narrow(Span& span, bool high) {
  if (span.end - span.begin == 2)
    high ? ++span.begin : --span.end;
}

struct HoldOrder {
  static auto key(const Hold& hold) {
    return std::tie(hold.counter, hold.queue, hold.results, hold.sources, hold.writeOrder, hold.dueAtReturn,
                    hold.hidesCounts, hold.isCallers);
  }
  bool operator()(const Hold& a, const Hold& b) const { return key(a) < key(b); }
};

class Decoder {
public:
  Decoder(const MachineFunction& function, const Target& target, const WaitContext& context,
          Liberties liberties)
      : function_(function), target_(target), context_(context), liberties_(liberties) {}

  Program decode() {
    if (function_.unreadable)
      throw Unsupported(*function_.unreadable);
    program_.generation = target_.generation;
    program_.limits = counterLimits(target_.generation);
    program_.steps.resize(function_.instructions.size() + 1);
    for (index_ = 0; index_ < function_.instructions.size(); ++index_)
      decodeInstruction(function_.instructions[index_]);
    step().flow = context_.returnsAtEnd.value_or(function_.returnsToEpilog) ? Flow::Return : Flow::Stop;
    if (isCalled())
      holdCallersOperations();
    program_.countersStall = from(Generation::Gfx12) || !canFillCounter() || takes(Liberty::CountersStall);
    return std::move(program_);
  }

private:
  bool from(Generation generation) const { return target_.generation >= generation; }
  Step& step() { return program_.steps[index_]; }

  bool takes(Liberty liberty) {
    program_.relevant |= bitOf(liberty);
    return liberties_ & bitOf(liberty);
  }

  uint32_t intern(Hold hold) {
    if (!from(Generation::Gfx12) && hold.counter == Counter::Scalar)
      hold.counter = Counter::Data;
    auto [entry, isNew] = holdIndex_.try_emplace(hold, program_.holds.size());
    if (isNew)
      program_.holds.push_back(std::move(hold));
    return entry->second;
  }

  void begin(Hold hold) { step().holds.push_back(intern(std::move(hold))); }

  /// The path with the fewest later operations passes no instruction twice, so loops add nothing.
  bool canFillCounter() const {
    std::array<size_t, counterCount> issued{};
    for (const Step& issuing : program_.steps)
      for (uint32_t hold : issuing.holds)
        if (auto counter = static_cast<size_t>(program_.holds[hold].counter);
            ++issued[counter] > program_.limits[counter])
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
      program_.entryHolds.push_back(intern({.counter = counter,
                                            .results = std::move(results),
                                            .sources = std::move(sources),
                                            .isCallers = true}));
    };
    hold(Counter::Load, vector);
    hold(Counter::Data, vector);
    hold(Counter::Scalar, {wholeFile(RegisterFile::Sgpr), wholeFile(RegisterFile::Vcc)});
    hold(Counter::Export, {}, {wholeFile(RegisterFile::Vgpr), wholeFile(RegisterFile::Exec)});
    if (from(Generation::Gfx12)) {
      hold(Counter::Sample, vector);
      hold(Counter::Bvh, vector);
    }
  }

  /// The first `written` operands are written, and the rest read.
  void useOperands(const Instruction& instruction, size_t written) {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      Spans& spans = i < written ? step().writes : step().reads;
      if (operand.kind == Operand::Kind::Register)
        spans.push_back(spanOf(operand.reg));
      else if (operand.name == "src_vccz" || operand.name == "vccz")
        readVcc();
      for (const Register& reg : operand.registers)
        spans.push_back(spanOf(reg));
    }
  }

  void readVcc() { step().reads.push_back(spanOf({RegisterFile::Vcc, 0, target_.waveSize / 32})); }
  void writeExec() { step().writes.push_back(spanOf({RegisterFile::Exec, 0, 2})); }

  /// Which register an index picks is a value, and values are not followed.
  void readIndexed(RegisterFile file) {
    if (!takes(Liberty::Indexing))
      step().reads.push_back(wholeFile(file));
  }

  void decodeInstruction(const Instruction& instruction) {
    decodeWait(instruction, target_.generation, step());
    auto [family, operation] = StringRef(instruction.mnemonic).split('_');
    if (step().isWait)
      return;
    if (family == "v")
      decodeVectorAlu(instruction, operation);
    else if (family == "s")
      decodeScalar(instruction, operation);
    else if (family == "ds" || family == "lds")
      decodeDataShare(instruction, operation);
    else if (family == "exp" || family == "export")
      decodeExport(instruction);
    else
      decodeVectorMemory(instruction, family, operation);
  }

  void decodeVectorAlu(const Instruction& instruction, StringRef operation) {
    size_t written = 1;
    if (operation.starts_with("cmp") && isRegister(instruction, 0, RegisterFile::Vgpr))
      written = 0;
    else if (containsAny(operation, {"swap", "_co_", "div_scale", "mad_u64", "mad_i64"}))
      written = 2;
    useOperands(instruction, written);
    if (startsWithAny(operation, {"cmpx", "cmpsx"}))
      writeExec();
    else if (startsWithAny(operation, {"div_fmas", "dual_cndmask"}) ||
             (operation.starts_with("cndmask") && instruction.operands.size() == 3))
      readVcc();
    else if (startsWithAny(operation, {"movrel", "swaprel"}))
      readIndexed(RegisterFile::Vgpr);
    for (const Instruction& half : instruction.dual)
      decodeVectorAlu(half, StringRef(half.mnemonic).split('_').second);
  }

  void decodeScalar(const Instruction& instruction, StringRef operation) {
    if (decodeScalarMemory(instruction, operation))
      return;
    bool onlyReads = startsWithAny(operation, {"cmp", "bitcmp", "set", "prefetch", "buffer_prefetch",
                                               "atc_probe", "sleep", "barrier", "alloc", "rfe"});
    useOperands(instruction, onlyReads ? 0 : 1);
    step().synchronises = startsWithAny(operation, {"barrier", "sleep", "sethalt"});
    if (containsAny(operation, {"saveexec", "wrexec"}))
      writeExec();
    else if (startsWithAny(operation,
                           {"cbranch_scc", "cselect", "cmov", "addc_", "subb_", "add_co_ci", "sub_co_ci"}))
      step().reads.push_back(sccSpan());
    else if (operation.starts_with("cbranch_vcc"))
      readVcc();
    else if (operation.starts_with("movrel"))
      readIndexed(RegisterFile::Sgpr);
    else if (operation == "set_gpr_idx_on")
      readIndexed(RegisterFile::Vgpr);
    decodeFlow(instruction, operation);
  }

  bool decodeScalarMemory(const Instruction& instruction, StringRef operation) {
    if (operation.starts_with("sendmsg")) {
      useOperands(instruction, operation.contains("rtn"));
      // Messages that return a value keep their order only among themselves.
      begin({Counter::Scalar, step().writes.empty() ? Queue::Unordered : Queue::Message, step().writes});
      step().synchronises = true;
      return true;
    }
    if (operation.starts_with("barrier_signal_isfirst")) {
      begin({Counter::Scalar, Queue::Unordered, {sccSpan()}});
      step().synchronises = true;
      return true;
    }
    operation.consume_front("buffer_") || operation.consume_front("scratch_");
    bool isAtomic = operation.starts_with("atomic");
    bool isCache = startsWithAny(operation, {"dcache", "gl1_inv"});
    bool isLoad =
        startsWithAny(operation, {"load", "memtime", "memrealtime", "get_waveid", "get_barrier_state"});
    if (!isLoad && !isAtomic && !isCache && !operation.starts_with("store"))
      return false;
    useOperands(instruction, isLoad || (isAtomic && atomicReturns(instruction)));
    begin({.counter = Counter::Scalar, .results = step().writes, .dueAtReturn = !isCache});
    step().synchronises = !isLoad || instruction.modifier("glc");
    return true;
  }

  uint32_t indexOfLabel(const std::string& label) const {
    auto found = function_.labels.find(label);
    if (found == function_.labels.end())
      throw Unsupported("a branch to no label of its function");
    return found->second;
  }

  /// The label whose distance the instructions just before an s_setpc add to the program counter.
  const Operand* longBranchTarget() const {
    constexpr size_t reach = 8;
    for (size_t i = index_; i > 0 && index_ - i < reach; --i) {
      const Instruction& before = function_.instructions[i - 1];
      if (startsWithAny(before.mnemonic, {"s_getpc", "s_setpc"}))
        break;
      if (!before.operands.empty() && !before.operands.back().base.empty())
        return &before.operands.back();
    }
    return nullptr;
  }

  void decodeFlow(const Instruction& instruction, StringRef operation) {
    if (startsWithAny(operation, {"cbranch_join", "cbranch_g_fork", "cbranch_i_fork", "setvskip"}))
      throw Unsupported("instruction " + instruction.mnemonic);
    if (startsWithAny(operation, {"branch", "cbranch", "subvector_loop"})) {
      step().flow = operation == "branch" ? Flow::Jump : Flow::Branch;
      step().target = indexOfLabel(instruction.operands.empty() ? "" : instruction.operands.back().name);
    } else if (isSetPc(instruction.mnemonic)) {
      const Operand* label = longBranchTarget();
      step().flow = label ? Flow::Jump : (isReturn(instruction) ? Flow::Return : Flow::Stop);
      step().target = label ? indexOfLabel(label->name) : 0;
      returns_ |= step().flow == Flow::Return;
    } else if (startsWithAny(operation, {"swappc", "call"})) {
      step().flow = Flow::Call;
    } else if (operation == "trap" && !instruction.operands.empty() && instruction.operands[0].integer == 2) {
      // llvm.trap does not come back, and any block may follow it.
      step().flow = Flow::Call;
    } else if (startsWithAny(operation, {"endpgm", "rfe", "code_end"})) {
      step().flow = Flow::Stop;
    }
  }

  /// A load that is called d16 fills one half and keeps the other, unless the registers have ECC.
  void narrowLoad(StringRef operation) {
    if (!step().writes.empty() && operation.contains("d16") && !operation.contains("_xy") &&
        from(Generation::Gfx9) && !target_.has("sramecc-support"))
      narrow(step().writes[0], operation.contains("d16_hi"));
  }

  /// `data` is the index of the stored register among those read.
  void narrowStore(StringRef operation, size_t data) {
    if (data < step().reads.size() && !operation.contains("_xy") &&
        containsAny(operation, {"b8", "b16", "byte", "short", "d16"}))
      narrow(step().reads[data], operation.contains("d16_hi"));
  }

  void decodeDataShare(const Instruction& instruction, StringRef operation) {
    if (operation == "nop")
      return;
    if (operation == "param_load" || operation == "direct_load") {
      useOperands(instruction, 1);
      step().writeOrder = Queue::Parameter;
      return begin({Counter::Export, Queue::Parameter, step().writes, {}, Queue::Parameter});
    }
    bool returns = containsAny(operation, {"read", "load", "rtn", "permute", "swizzle", "append", "consume",
                                           "ordered_count", "bvh_stack"});
    useOperands(instruction, operation.starts_with("bvh_stack") ? 2 : returns);
    if (operation.starts_with("bvh_stack") && step().writes.size() == 2)
      step().reads.push_back(step().writes[1]);
    narrowLoad(operation);
    bool isStore = startsWithAny(operation, {"write", "store"}) && !returns;
    if (isStore)
      narrowStore(operation, 1);
    bool isGds = instruction.modifier("gds") || containsAny(operation, {"gws", "ordered_count", "gs_reg"});
    Queue queue = isGds ? Queue::Gds : Queue::Lds;
    step().writeOrder = queue;
    step().synchronises = isGds || !(isStore || startsWithAny(operation, {"read", "load"}));
    begin({Counter::Data, queue, step().writes, {}, queue});
    if (isGds)
      begin({.counter = Counter::Export,
             .queue = Queue::GdsData,
             .sources = step().reads,
             .dueAtReturn = false});
  }

  void decodeExport(const Instruction& instruction) {
    useOperands(instruction, 0);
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

  void decodeVectorMemory(const Instruction& instruction, StringRef family, StringRef operation) {
    if (startsWithAny(operation, {"inv", "wb", "gl0_inv", "gl1_inv"})) {
      step().synchronises = true;
      if (instruction.mnemonic == "global_inv")
        begin({.counter = Counter::Load, .queue = Queue::Load, .dueAtReturn = false});
      return;
    }
    bool isAtomic = operation.starts_with("atomic");
    bool isStore = operation.starts_with("store");
    bool isLoad = startsWithAny(operation, {"load", "sample", "gather", "get_", "msaa_load", "bvh"});
    if (family == "tensor" || family == "cluster" || !(isLoad || isStore || isAtomic))
      throw Unsupported("instruction " + instruction.mnemonic);

    bool toLds = instruction.modifier("lds") || operation.contains("_lds");
    bool countsAsLoad = isLoad || (isAtomic && atomicReturns(instruction));
    bool dataFirst = family == "buffer" || family == "tbuffer" || family == "image";
    useOperands(instruction, countsAsLoad && !toLds);
    if (isStore)
      narrowStore(operation,
                  dataFirst || (family == "scratch" && !isRegister(instruction, 0, RegisterFile::Vgpr)) ? 0
                                                                                                        : 1);
    else if (isLoad)
      narrowLoad(operation);
    else if (dataFirst && !step().writes.empty())
      replaceAtomicData(operation);
    if (startsWithAny(operation, {"bvh8", "bvh_dual"}))
      rewriteRay(instruction);
    step().synchronises =
        isAtomic || toLds || llvm::any_of(instruction.modifiers, [](const Modifier& modifier) {
          return llvm::is_contained({"glc", "dlc", "sc0", "sc1", "scope"}, StringRef(modifier.name));
        });

    if (family == "flat")
      beginFlat(countsAsLoad);
    else
      beginVector(vectorHold(countsAsLoad, operation));
    // GFX6 fetches a store's data after issue, the way exports do.
    if (!from(Generation::Gfx7) && !isLoad && dataFirst && isRegister(instruction, 0, RegisterFile::Vgpr))
      begin({.counter = Counter::Export,
             .queue = Queue::StoreData,
             .sources = {spanOf(instruction.operands[0].reg)},
             .dueAtReturn = false});
  }

  /// A buffer or image atomic returns in its data operand; a compare-and-swap in the first half of it.
  void replaceAtomicData(StringRef operation) {
    Span& data = step().writes[0];
    step().reads.push_back(data);
    if (operation.contains("cmpswap"))
      data.end = data.begin + (data.end - data.begin) / 2;
  }

  /// These return the ray's origin and direction in place, transformed for the instance that was hit.
  void rewriteRay(const Instruction& instruction) {
    if (instruction.operands.size() > 1 && instruction.operands[1].registers.size() > 3)
      for (size_t i : {2, 3})
        step().writes.push_back(spanOf(instruction.operands[1].registers[i]));
  }

  Hold vectorHold(bool countsAsLoad, StringRef operation = "") {
    if (!countsAsLoad && from(Generation::Gfx10))
      return {.counter = Counter::Store, .queue = Queue::Store, .dueAtReturn = false};
    Hold hold{Counter::Load, Queue::Load, step().writes};
    bool samples = startsWithAny(operation, {"sample", "gather", "get_lod", "msaa_load"});
    Queue kind = operation.starts_with("bvh") ? Queue::Bvh : (samples ? Queue::Sample : Queue::Load);
    if (kind != Queue::Load && from(Generation::Gfx12))
      hold.counter = samples ? Counter::Sample : Counter::Bvh;
    if (from(Generation::Gfx12) ||
        (samples && from(Generation::Gfx10) && !takes(Liberty::SamplesCountInOrder)))
      hold.queue = kind;
    if (!from(Generation::Gfx12) && !hold.results.empty() && takes(Liberty::LoadsWriteInOrder))
      hold.writeOrder = from(Generation::Gfx10) ? kind : Queue::Load;
    return hold;
  }

  void beginVector(Hold hold) {
    step().writeOrder = hold.writeOrder;
    // Nothing that is checked depends on the store counter.
    if (hold.counter != Counter::Store)
      begin(std::move(hold));
  }

  bool nextFlatReachesLds() {
    if (flats_ < context_.eachFlatReachesLds.size())
      return context_.eachFlatReachesLds[flats_++];
    if (target_.has("flat-global-insts"))
      return true;
    return context_.flatReachesLds ? *context_.flatReachesLds : !takes(Liberty::FlatIsGlobal);
  }

  /// Some lanes of a flat access may go to LDS and the others to memory, each on its own counter.
  void beginFlat(bool countsAsLoad) {
    bool reachesLds = nextFlatReachesLds();
    Hold memory = vectorHold(countsAsLoad);
    if (reachesLds) {
      Hold lds{Counter::Data, Queue::Lds, step().writes, {}, Queue::Lds};
      if (!from(Generation::Gfx10)) {
        memory.queue = lds.queue = Queue::Unordered;
        memory.hidesCounts = lds.hidesCounts = true;
      }
      begin(std::move(lds));
    }
    beginVector(std::move(memory));
    // Each part keeps its place in one queue, and may overtake what is in the other.
    if (reachesLds)
      step().writeOrder = Queue::Unordered;
  }

  const MachineFunction& function_;
  const Target& target_;
  const WaitContext& context_;
  Liberties liberties_;
  Program program_;
  std::map<Hold, uint32_t, HoldOrder> holdIndex_;
  size_t index_ = 0;
  size_t flats_ = 0;
  bool returns_ = false;
};

} // namespace

llvm::SmallVector<uint32_t, 2> Program::successors(uint32_t step) const {
  switch (steps[step].flow) {
  case Flow::Next:
  case Flow::Call: return {step + 1};
  case Flow::Branch: return {step + 1, steps[step].target};
  case Flow::Jump: return {steps[step].target};
  default: return {};
  }
}

Program decode(const MachineFunction& function, const Target& target, const WaitContext& context,
               Liberties liberties) {
  return Decoder(function, target, context, liberties).decode();
}

} // namespace wavecheck::waits
