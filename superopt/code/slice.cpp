#include "superopt/code/slice.h"

#include "semantics/isa/constants.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/raw_ostream.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t mostWords = 14;
constexpr size_t mostValues = 24;

/// The first word of the mask that a vector instruction reads, if any.
std::optional<Location> maskReadBy(const Line& line) {
  if (line.pure->unit != AluUnit::Vector || !line.pure->has(ReadsFlag))
    return std::nullopt;
  const Operand& last = line.instruction.operands.back();
  bool named = !line.pure->has(ReadsVcc) && last.kind == Operand::Kind::Register && !isVector(last.reg);
  return named ? locationOf(last.reg) : vccLocation;
}

/// With one quiet NaN for all, and perhaps one zero.
Term blurred(Float value, bool ignoresSignOfZero) {
  Term canonical = value.bits.like(int64_t(canonicalNaNBits(value.format)));
  Term bits = ite(eq(value.bits & canonical, canonical), canonical, value.bits);
  return ignoresSignOfZero ? ite(eq(value.bits, int64_t(signMask(value.format))), 0, bits) : bits;
}

} // namespace

Slice::Slice(const Dataflow& flow, Cut cut, const Leeway* leeway)
    : machine_(flow.listing().machine()), cut_(std::move(cut)), leeway_(leeway),
      sandbox_(std::make_unique<Sandbox>(machine_)), members_(cut_.lines.size()),
      premise_(sandbox_->graph().boolean(true)) {
  if (cut_.partner)
    writers_ |= LineSet{1} << *memberAt(int(*cut_.partner));
  if (leeway && leeway->isDefined)
    runFromEntry(flow);
  for (size_t index = members_.size(); index-- > 0;)
    run(flow, index);
  if (values_.size() > mostWords)
    values_.erase(values_.begin(), values_.end() - mostWords);
  if (cut_.wide)
    offerPairs();
  findGoal(flow);
}

std::optional<size_t> Slice::memberAt(int line) const {
  auto found = llvm::find(cut_.lines, size_t(line));
  return found == cut_.lines.end() ? std::nullopt : std::optional<size_t>(found - cut_.lines.begin());
}

Term Slice::inputAt(const Dataflow& flow, Location location, int producer) {
  Term& input = inputs_[{location, producer}];
  if (input)
    return input;
  const Known known = producer == onEntry ? flow.known().before(flow.regionOf(cut_.lines[0]).start, location)
                                          : flow.known().after(producer, location);
  input = known.impose(sandbox_->graph().input("x" + std::to_string(inputs_.size()), 32, scopeOf(location),
                                               {Hint::Kind::Integer}));
  if (input.isConstant())
    addConstant(known.ones);
  return input;
}

/// A half that the reader ignores, and that has a producer of its own, is not part of the value.
Term Slice::wordAt(const Dataflow& flow, const Use& use) {
  Location location = use.touch.location;
  Term halves[2];
  for (unsigned half : {0, 1}) {
    int producer = use.producers[half];
    bool ignored = (use.touch.bits & halfBits[half]) == 0 && use.producers[0] != use.producers[1];
    std::optional<size_t> member = memberAt(producer);
    halves[half] = extract(member && !ignored ? members_[*member].results.at(location)
                                              : inputAt(flow, location, producer),
                           16 * half, 16);
  }
  return join(halves);
}

/// Makes the inputs functions of the arguments, of which the source's poison is one too.
void Slice::runFromEntry(const Dataflow& flow) {
  const Listing& listing = flow.listing();
  const size_t root = cut_.lines[0];
  if (flow.regionOf(root).start != 0 || llvm::any_of(llvm::seq(root), [&](size_t line) {
        return !listing[line].pure && !listing[line].writes.empty();
      }))
    return;
  for (size_t line = 0; line < root; ++line) {
    if (!listing[line].pure)
      continue;
    Wave wave = sandbox_->wave();
    for (const Use& use : flow[line].uses)
      setContents(wave, use.touch.location,
                  concat(extract(inputAt(flow, use.touch.location, use.producers[1]), 16, 16),
                         trunc(inputAt(flow, use.touch.location, use.producers[0]), 16)));
    execute(wave, listing[line].instruction);
    for (Touch write : listing[line].writes)
      inputs_[{write.location, int(line)}] = contentsOf(wave, write.location);
    if (!memberAt(int(line)))
      harvest(listing[line]);
  }
  premise_ = leeway_->isDefined(sandbox_->graph(),
                                [&](Location location) { return inputAt(flow, location, onEntry); });
}

void Slice::run(const Dataflow& flow, size_t index) {
  const Line& line = flow.listing()[cut_.lines[index]];
  const Dataflow::Facts& facts = flow[cut_.lines[index]];
  Member& member = members_[index];
  member.line = &line;
  member.shared = facts.escapes;
  for (size_t consumer : facts.consumers) {
    std::optional<size_t> inside = memberAt(int(consumer));
    member.consumers |= inside ? LineSet{1} << *inside : 0;
    member.shared |= !inside;
  }
  member.makesMask = line.pure->unit == AluUnit::Vector;

  Wave wave = sandbox_->wave();
  const std::optional<Location> mask = maskReadBy(line);
  llvm::SmallVector<Use, 2> maskHomes;
  for (const Use& use : facts.uses) {
    const Location location = use.touch.location;
    const std::optional<size_t> producer = memberAt(use.producers[0]);
    const bool isMask = location >= firstScalar && producer && members_[*producer].makesMask;
    const bool isFlag = mask && location - *mask < machine_.maskWords();
    member.makesMask |= isMask;
    if (isFlag && !producer) {
      Term lanes =
          ballot(sandbox_->graph().input("m" + std::to_string(members_.size() - index), 1, Scope::Lane));
      Term& input = inputs_[{location, use.producers[0]}];
      input = input ? input : extract(lanes, 32 * (location - *mask), 32);
    }
    const Term word = wordAt(flow, use);
    setContents(wave, location, word);
    if (isFlag)
      maskHomes.push_back(use);
    else if (!isMask && location != sccLocation)
      offer(use, word, location < firstScalar ? Kind::Vector : Kind::Scalar);
  }
  if (maskHomes.size() == machine_.maskWords())
    offer(maskHomes, laneBit(wave.get(registerAt(*mask, machine_.maskWords()))), Kind::Mask);
  execute(wave, line.instruction);
  for (Touch write : line.writes)
    member.results[write.location] = contentsOf(wave, write.location);
  harvest(line);
}

void Slice::offer(llvm::ArrayRef<Use> homes, Term term, Kind kind) {
  Value value{term, kind, {homes.begin(), homes.end()}};
  for (Use& home : value.homes) {
    if (home.producers[0] == home.producers[1])
      home.touch.bits = allBits;
    for (unsigned half : {0, 1})
      if (std::optional<size_t> member = memberAt(home.producers[half]);
          member && (home.touch.bits & halfBits[half]) != 0)
        value.needs |= LineSet{1} << *member;
  }
  bool known = llvm::any_of(values_, [&](const Value& other) {
    return other.term == term && other.homes[0].producers == homes[0].producers &&
           other.location() == value.location();
  });
  if (!known && (value.needs & writers_) == 0 &&
      (cut_.wide || value.needs == 0 ||
       (term.isConstant() && members_[llvm::countr_zero(value.needs)].shared)))
    values_.push_back(value);
}

void Slice::offerPairs() {
  const std::vector<Value> words = values_;
  auto isWord = [](const Value& value) {
    return value.kind != Kind::Mask && value.homes[0].touch.bits == allBits;
  };
  for (const Value& low : llvm::reverse(words))
    for (const Value& high : words)
      if (isWord(low) && isWord(high) && high.location() == low.location() + 1 &&
          startsPair(machine_, low.location()) && values_.size() < mostValues)
        offer({low.homes[0], high.homes[0]}, concat(high.term, low.term), low.kind);
}

void Slice::addConstant(uint32_t bits) {
  if (!llvm::is_contained(constants_, bits))
    constants_.push_back(bits);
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
      if (auto constant = encodeConstant(operand, type, machine_.target.generation))
        addConstant(constant->bits);
  }
}

void Slice::findGoal(const Dataflow& flow) {
  const size_t root = cut_.lines[0];
  const Line& line = flow.listing()[root];
  std::map<Location, size_t> writers;
  for (Location location : liveResultsOf(flow, root))
    writers[location] = root;
  const Location own = writers.begin()->first;
  for (Touch write : cut_.partner ? flow.listing()[*cut_.partner].writes : std::vector<Touch>())
    if (write.location + 1 == own || write.location == own + 1)
      writers[write.location] = *cut_.partner;
  goal_.home = writers.begin()->first;
  const bool isMask = own >= firstScalar && members_[0].makesMask;
  if (writers.size() > 2 || (isMask && (cut_.partner || writers.size() != machine_.maskWords())))
    return;

  std::vector<Term> words;
  for (auto [location, writer] : writers) {
    words.push_back(members_[*memberAt(int(writer))].results.at(location));
    goal_.writers.push_back(writer);
  }
  goal_.kind = isMask ? Kind::Mask : own < firstScalar ? Kind::Vector : Kind::Scalar;
  goal_.term = isMask ? laneBit(join(words)) : join(words);
  if (isMask) {
    goal_.demanded = 1;
  } else if (words.size() == 1) {
    const uint32_t written = bitsTouched(line.writes, own), live = flow.liveAfter(root)[own];
    goal_.demanded = written & live;
    goal_.kept = live & ~written;
    if (line.pure->result == OperandType::F16 || line.pure->result == OperandType::F32)
      goal_.format = formatOf(line.pure->result);
  } else if (!cut_.partner) {
    dropUnchangedWord(flow);
  }
}

/// Where one word of a 64-bit result is in its register already, only the other must be computed.
void Slice::dropUnchangedWord(const Dataflow& flow) {
  const size_t root = cut_.lines[0];
  for (const Use& use : flow[root].uses) {
    const unsigned word = use.touch.location - goal_.home;
    if (word > 1 || use.touch.bits != allBits || wordAt(flow, use) != extract(goal_.term, 32 * word, 32))
      continue;
    for (int producer : use.producers)
      if (std::optional<size_t> member = memberAt(producer))
        members_[*member].shared = true;
    goal_.term = extract(goal_.term, 32 * (1 - word), 32);
    goal_.home += 1 - word;
    goal_.writers.pop_back();
    return;
  }
}

bool Slice::moveToScalarUnit() {
  if (!goal_.term || goal_.kind != Kind::Vector || goal_.term.perLane() || goal_.term.isConstant() ||
      goal_.kept != 0)
    return false;
  goal_.kind = Kind::Scalar;
  return true;
}

bool Slice::isAtHome(const Value& value) const {
  return value.location() == goal_.home && value.kind == goal_.kind &&
         value.term.width() == goal_.term.width();
}

Slice::LineSet Slice::removable(ValueSet used) const {
  LineSet needed = 0;
  for (; used != 0; used &= used - 1)
    needed |= values_[llvm::countr_zero(used)].needs;
  LineSet gone = writers_;
  for (size_t index = 1; index < members_.size(); ++index)
    if (!members_[index].shared && (needed >> index & 1) == 0 && (members_[index].consumers & ~gone) == 0)
      gone |= LineSet{1} << index;
  return gone;
}

Cost Slice::saving(ValueSet used) const {
  Cost cost;
  for (LineSet gone = removable(used); gone != 0; gone &= gone - 1)
    cost += members_[llvm::countr_zero(gone)].line->cost;
  return cost;
}

llvm::SmallVector<const Line*> Slice::linesOf(LineSet lines) const {
  llvm::SmallVector<const Line*> found;
  for (; lines != 0; lines &= lines - 1)
    found.push_back(members_[llvm::countr_zero(lines)].line);
  return found;
}

Term Slice::observable(Term result) const {
  if (leeway_ && goal_.format == Format::Single)
    result = blurred({result, Format::Single}, ignoresSignOfZero());
  if (leeway_ && goal_.format == Format::Half)
    result = concat(blurred({extract(result, 16, 16), Format::Half}, ignoresSignOfZero()),
                    blurred({trunc(result, 16), Format::Half}, ignoresSignOfZero()));
  return ite(premise_, result.width() == 64 ? result : result & goal_.demanded, 0);
}

std::string Slice::key() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << int(goal_.kind) << ' ' << goal_.kept << ' ' << (goal_.home == vccLocation) << ' ' << formats_ << ' '
      << writers_;
  for (const Value& value : values_)
    out << " value " << int(value.kind) << ' ' << value.needs << ' ' << isAtHome(value) << ' '
        << toString(value.term);
  for (const Member& member : members_)
    out << " line " << member.line->instruction.mnemonic << ' ' << machine_.rank(member.line->cost) << ' '
        << member.consumers << ' ' << (member.shared && member.consumers != 0);
  for (uint32_t constant : constants_)
    out << ' ' << constant;
  out << '\n' << toString(observable(goal_.term));
  return text;
}

} // namespace wavecheck::superopt
