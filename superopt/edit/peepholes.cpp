#include "superopt/edit/peepholes.h"

#include "superopt/code/cuts.h"
#include "superopt/code/text.h"

#include <llvm/ADT/Sequence.h>

namespace wavecheck::superopt {
namespace {

constexpr size_t farthestPair = 12;

bool mustKeepOrder(const Line& first, const Line& second) {
  return feeds(first, second) || feeds(second, first) || llvm::any_of(first.writes, [&](Touch write) {
           return bitsTouched(second.writes, write.location) != 0;
         });
}

/// As it is, and with its first two sources exchanged if it computes the same that way.
std::vector<InstructionText> ordersOf(const Line& line) {
  std::vector<InstructionText> orders{InstructionText(line.instruction.text)};
  const size_t first = line.pure->has(WritesFlag) ? 2 : 1;
  if (line.pure->has(Commutes) && !formatOf(line.pure->result) && orders[0].operands.size() > first + 1) {
    orders.push_back(orders[0]);
    std::swap(orders[1].operands[first], orders[1].operands[first + 1]);
  }
  return orders;
}

/// The ways to write a line as one half of a pair.
std::vector<std::string> halvesOf(const Listing& listing, size_t at) {
  const Line& line = listing[at];
  const Target& target = listing.machine().target;
  std::vector<std::string> halves;
  if (!line.pure || !line.instruction.modifiers.empty() || listing.startsIntactPair(at) ||
      (at > 0 && listing.startsIntactPair(at - 1)))
    return halves;
  for (const Spelling& spelling : instructionTable().find(line.instruction.mnemonic, target)->spellings) {
    if (!spelling.existsOn(target) || !opcodeOf(spelling.mnemonic).has(Trait::DualHalf))
      continue;
    for (InstructionText& text : ordersOf(line)) {
      text.mnemonic = spelling.mnemonic;
      if (line.description.has(Trait::Select) && text.operands.back() == "vcc_lo")
        text.operands.pop_back();
      halves.push_back(text.joined());
    }
  }
  return halves;
}

std::optional<std::string> pairOf(Assembler& assembler, llvm::ArrayRef<std::string> firsts,
                                  llvm::ArrayRef<std::string> seconds) {
  for (const std::string& first : firsts)
    for (const std::string& second : seconds)
      for (auto [x, y] : {std::pair(&first, &second), {&second, &first}})
        if (std::string text = *x + " :: " + *y; assembler.costOf(text))
          return text;
  return std::nullopt;
}

} // namespace

std::vector<Edit> proposeRemoval(const Dataflow& flow, size_t line) {
  auto isThere = [&](Location location) {
    const Known known = flow.known().after(line, location);
    return known.bits() == allBits && known == flow.known().before(line, location);
  };
  if (!flow.listing()[line].pure || !llvm::all_of(liveResultsOf(flow, line), isThere))
    return {};
  return {{.removed = {line}}};
}

std::vector<Edit> proposeDppFold(const Dataflow& flow, size_t line) {
  const Listing& listing = flow.listing();
  const Line& move = listing[line];
  if (!move.isComputable || !move.description.isDpp || !move.description.has(Trait::Move) ||
      flow[line].escapes || flow[line].consumers.size() != 1 || !listing[flow[line].consumers[0]].pure)
    return {};
  const size_t reader = flow[line].consumers[0];
  Edit edit{.removed = {line, reader}};
  // Lanes with nothing to fetch keep what the move's register held, which is often a constant for that alone.
  for (const Use& use : flow[line].uses)
    if (int old = use.producers[0]; old != onEntry && use.touch.location == move.writes[0].location &&
                                    listing[old].pure && listing[old].reads.empty() &&
                                    flow[old].consumers.size() == 1)
      edit.removed.insert(old);

  const InstructionText fetch(move.instruction.text);
  std::vector<Edit> edits;
  for (InstructionText& text : ordersOf(listing[reader])) {
    std::string& source = text.operands[listing[reader].pure->has(WritesFlag) ? 2 : 1];
    if (source != fetch.operands[0])
      continue;
    source = fetch.operands[1];
    text.modifiers += fetch.modifiers;
    for (const char* suffix : {"_dpp", "_e64_dpp"}) {
      text.mnemonic = listing[reader].instruction.mnemonic + suffix;
      if (!listing.machine().assembler.costOf(text.joined()))
        continue;
      edit.inserted = {text.joined()};
      for (size_t position : {reader, line})
        edits.emplace_back(edit).position = position;
      break;
    }
  }
  return edits;
}

std::vector<Edit> proposePairs(const Dataflow& flow, size_t line) {
  const Listing& listing = flow.listing();
  std::vector<Edit> edits;
  if (listing.machine().target.waveSize != 32 || listing.machine().target.generation < gfx11)
    return edits;
  const std::vector<std::string> firsts = halvesOf(listing, line);
  const size_t end = std::min(flow.regionOf(line).end, line + farthestPair);
  for (size_t other = line + 1; other < end && !firsts.empty(); ++other) {
    const std::vector<std::string> seconds = halvesOf(listing, other);
    if (seconds.empty() || feeds(listing[line], listing[other]) ||
        listing[line].writes[0].location % 2 == listing[other].writes[0].location % 2)
      continue;
    const auto between = llvm::seq(line + 1, other);
    const bool maySink =
        llvm::none_of(between, [&](size_t at) { return mustKeepOrder(listing[line], listing[at]); });
    const bool mayRise = other > line + 1 && llvm::none_of(between, [&](size_t at) {
                           return mustKeepOrder(listing[at], listing[other]) ||
                                  listing[at].description.has(Trait::CounterWait);
                         });
    const std::optional<std::string> pair =
        maySink || mayRise ? pairOf(listing.machine().assembler, firsts, seconds) : std::nullopt;
    for (size_t position : {line, other})
      if (pair && (position == line ? mayRise : maySink))
        edits.push_back({position, {*pair}, {line, other}});
  }
  return edits;
}

} // namespace wavecheck::superopt
