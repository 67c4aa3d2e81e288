#include "superopt/code/slice.h"

#include "semantics/isa/constants.h"

#include <llvm/Support/raw_ostream.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostValues = 14;

/// The first word of the mask that a vector instruction reads, if any.
std::optional<Location> maskReadBy(const Line& line) {
  if (line.pure->unit != AluUnit::Vector || !line.pure->has(ReadsFlag))
    return std::nullopt;
  const Operand& last = line.instruction.operands.back();
  bool named = !line.pure->has(ReadsVcc) && last.kind == Operand::Kind::Register && !isVector(last.reg);
  return named ? locationOf(last.reg) : vccLocation;
}

Term withOneQuietNaN(Float value) {
  Term canonical = value.bits.like(int64_t(canonicalNaNBits(value.format)));
  return ite(eq(value.bits & canonical, canonical), canonical, value.bits);
}

} // namespace

Slice::Slice(const Dataflow& flow, Cut cut)
    : machine_(flow.listing().machine()), cut_(std::move(cut)), sandbox_(std::make_unique<Sandbox>(machine_)),
      members_(cut_.lines.size()) {
  for (size_t index = members_.size(); index-- > 0;)
    run(flow, index);
  if (values_.size() > mostValues)
    values_.erase(values_.begin(), values_.end() - mostValues);
  findGoal(flow);
}

std::optional<size_t> Slice::memberAt(int line) const {
  auto found = llvm::find(cut_.lines, size_t(line));
  return found == cut_.lines.end() ? std::nullopt : std::optional<size_t>(found - cut_.lines.begin());
}

/// A half that the reader ignores, and that has a producer of its own, is not part of the value.
Term Slice::wordAt(const Use& use) {
  Graph& graph = sandbox_->graph();
  Location location = use.touch.location;
  Term halves[2];
  for (unsigned half : {0, 1}) {
    int producer = use.producers[half];
    bool ignored = (use.touch.bits & halfBits[half]) == 0 && use.producers[0] != use.producers[1];
    Term word;
    if (std::optional<size_t> member = memberAt(producer); member && !ignored) {
      word = members_[*member].results.at(location);
    } else {
      Term& input = inputs_[{location, producer}];
      if (!input)
        input = graph.input("x" + std::to_string(inputs_.size()), 32,
                            location < firstScalar ? Scope::Lane : Scope::Wave, {Hint::Kind::Integer});
      word = input;
    }
    halves[half] = extract(word, 16 * half, 16);
  }
  return join(halves);
}

void Slice::run(const Dataflow& flow, size_t index) {
  const Line& line = flow.listing().lines()[cut_.lines[index]];
  const Dataflow::Facts& facts = flow[cut_.lines[index]];
  Member& member = members_[index];
  member.cost = line.cost;
  member.shared = facts.escapes;
  for (size_t consumer : facts.consumers) {
    std::optional<size_t> inside = memberAt(int(consumer));
    member.consumers |= inside ? LineSet{1} << *inside : 0;
    member.shared |= !inside;
  }
  member.makesMask = line.pure->unit == AluUnit::Vector;

  Wave wave = sandbox_->wave();
  std::optional<Location> mask = maskReadBy(line);
  for (const Use& use : facts.uses) {
    Location location = use.touch.location;
    std::optional<size_t> producer = memberAt(use.producers[0]);
    bool isMask = location >= firstScalar && producer && members_[*producer].makesMask;
    member.makesMask |= isMask;
    if (mask && location - *mask < machine_.maskWords() && !producer) {
      Term lanes =
          ballot(sandbox_->graph().input("m" + std::to_string(members_.size() - index), 1, Scope::Lane));
      Term& input = inputs_[{location, use.producers[0]}];
      input = input ? input : extract(lanes, 32 * (location - *mask), 32);
    }
    setContents(wave, location, wordAt(use));
    if (!isMask && location != sccLocation && !(mask && location - *mask < machine_.maskWords()))
      offer(use, wordAt(use), location < firstScalar ? Kind::Vector : Kind::Scalar);
  }
  for (const Use& use : facts.uses)
    if (use.touch.location == mask)
      offer(use, laneBit(wave.get(registerAt(*mask, machine_.maskWords()))), Kind::Mask);
  execute(wave, line.instruction);
  for (Touch write : line.writes)
    member.results[write.location] = contentsOf(wave, write.location);
  harvest(line);
}

void Slice::offer(const Use& use, Term term, Kind kind) {
  Value value{term, kind, use};
  if (use.producers[0] == use.producers[1])
    value.home.touch.bits = allBits;
  for (unsigned half : {0, 1})
    if (std::optional<size_t> member = memberAt(use.producers[half]);
        member && (value.home.touch.bits & halfBits[half]) != 0)
      value.needs |= LineSet{1} << *member;
  bool known = llvm::any_of(values_, [&](const Value& other) {
    return other.term == term && other.home.producers == use.producers &&
           other.home.touch.location == use.touch.location;
  });
  if (!known && (cut_.wide || value.needs == 0 ||
                 (term.isConstant() && members_[llvm::countr_zero(value.needs)].shared)))
    values_.push_back(value);
}

void Slice::harvest(const Line& line) {
  for (OperandType type :
       llvm::concat<const OperandType>(line.pure->sources, llvm::ArrayRef(line.pure->result)))
    if (std::optional<Format> format = formatOf(type == OperandType::PackedF16 ? OperandType::F16 : type))
      formats_ |= 1U << unsigned(*format);
  if (line.pure->has(Mixed))
    formats_ |= 1U << unsigned(Format::Half);
  for (const Operand& operand : line.instruction.operands) {
    if (operand.kind != Operand::Kind::Integer && operand.kind != Operand::Kind::Float)
      continue;
    for (OperandType type :
         {OperandType::B32, computesWith(Format::Half) ? OperandType::F16 : OperandType::B32})
      if (auto constant = encodeConstant(operand, type, machine_.target.generation);
          constant && !llvm::is_contained(constants_, uint32_t(constant->bits)))
        constants_.push_back(constant->bits);
  }
}

void Slice::findGoal(const Dataflow& flow) {
  const Line& root = flow.listing().lines()[cut_.lines[0]];
  std::vector<Term> words;
  for (auto [write, live] : llvm::zip(root.writes, flow[cut_.lines[0]].demanded)) {
    if ((write.bits & live) == 0)
      continue;
    if (words.empty())
      goal_ = {.home = write.location, .demanded = write.bits & live, .kept = live & ~write.bits};
    words.push_back(members_[0].results.at(write.location));
  }
  bool isMask = goal_.home >= firstScalar && members_[0].makesMask;
  if (words.size() != (isMask ? machine_.maskWords() : 1))
    return;
  goal_.kind = isMask ? Kind::Mask : goal_.home < firstScalar ? Kind::Vector : Kind::Scalar;
  goal_.term = isMask ? laneBit(join(words)) : words[0];
  goal_.demanded = isMask ? 1 : goal_.demanded;
  if (root.pure->result == OperandType::F16 || root.pure->result == OperandType::F32)
    goal_.format = formatOf(root.pure->result);
}

Slice::LineSet Slice::removable(ValueSet used) const {
  LineSet needed = 0;
  for (; used != 0; used &= used - 1)
    needed |= values_[llvm::countr_zero(used)].needs;
  LineSet gone = 1;
  for (size_t index = 1; index < members_.size(); ++index)
    if (!members_[index].shared && (needed >> index & 1) == 0 && (members_[index].consumers & ~gone) == 0)
      gone |= LineSet{1} << index;
  return gone;
}

Cost Slice::saving(ValueSet used) const {
  Cost cost;
  for (LineSet gone = removable(used); gone != 0; gone &= gone - 1)
    cost += members_[llvm::countr_zero(gone)].cost;
  return cost;
}

Term Slice::observable(Term result) const {
  if (goal_.format == Format::Single)
    result = withOneQuietNaN({result, Format::Single});
  if (goal_.format == Format::Half)
    result = concat(withOneQuietNaN({extract(result, 16, 16), Format::Half}),
                    withOneQuietNaN({trunc(result, 16), Format::Half}));
  return result & goal_.demanded;
}

std::string Slice::key() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  std::vector<Term> terms{observable(goal_.term)};
  out << int(goal_.kind) << ' ' << goal_.kept << ' ' << (goal_.home == vccLocation) << ' ' << formats_;
  for (const Value& value : values_) {
    terms.push_back(value.term);
    out << " value " << int(value.kind) << ' ' << value.needs << ' '
        << (value.home.touch.location == goal_.home);
  }
  for (const Member& member : members_)
    out << " line " << machine_.rank(member.cost) << ' ' << member.consumers << ' '
        << (member.shared && member.consumers != 0);
  for (uint32_t constant : constants_)
    out << ' ' << constant;
  for (Term term : terms)
    out << '\n' << toString(term);
  return text;
}

} // namespace wavecheck::superopt
