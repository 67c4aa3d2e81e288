#include "verify/testing/excerpt.h"

#include "semantics/term/traverse.h"
#include "support/hex.h"
#include "verify/testing/step_values.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

namespace wavecheck {
namespace {

constexpr size_t mostLinesFromStart = 6, mostLinesFromEnd = 2;

/// The 32-bit words, and the halves of those, that the source computes.
class KnownWords {
public:
  KnownWords(const Trace& source, bool roughly) : roughly_(roughly) {
    for (const NotedValue& traced : source)
      forEachWord(traced.value, [&](uint64_t word) {
        words_.insert(word);
        words_.insert(word & 0xffff);
        words_.insert(word >> 16);
        roughWords_.insert(word >> roughBits);
      });
  }

  bool contain(const llvm::APInt& value) const {
    bool all = true;
    forEachWord(value, [&](uint64_t word) {
      const bool looksLikeFloat = (word & 0x7f800000) != 0;
      all &= words_.contains(word) || (roughly_ && looksLikeFloat && roughWords_.contains(word >> roughBits));
    });
    return all;
  }

private:
  static constexpr unsigned roughBits = 10;

  static void forEachWord(const llvm::APInt& value, llvm::function_ref<void(uint64_t)> visit) {
    for (unsigned low = 0; low < value.getBitWidth(); low += 32)
      visit(value.extractBitsAsZExtValue(std::min(32U, value.getBitWidth() - low), low));
  }

  bool roughly_;
  llvm::DenseSet<uint64_t> words_;
  llvm::DenseSet<uint64_t> roughWords_;
};

/// Finds which instructions' results a term is made from.
class Provenance {
public:
  explicit Provenance(llvm::ArrayRef<Step> steps) : origins_(originsInLoops(steps)) {
    for (const Step& step : steps) {
      if (step.kind == Step::Kind::Note)
        isWritten_[step.value.term] = 1;
      else if (step.reads() && !step.mayBeOwn) // The two sides lay their own memory out differently.
        origins_[step.value.term] = {step.address.term};
    }
  }

  /// The nearest written terms at or below `roots`, by id.
  llvm::DenseSet<unsigned> writtenAmong(std::vector<Term> roots) {
    llvm::DenseSet<unsigned> seen, found;
    while (!roots.empty()) {
      const Term term = roots.back();
      roots.pop_back();
      if (!term || term.isConstant() || !seen.insert(term.id()).second)
        continue;
      if (isWritten_[term] != 0)
        found.insert(term.id());
      else
        // A choice that no instruction wrote only merges paths or lanes.
        llvm::append_range(roots, llvm::drop_begin(operandsOf(term), term.is(Op::Ite) ? 1 : 0));
    }
    return found;
  }

  std::vector<Term> operandsOf(Term term) {
    return term.is(Op::Var) ? origins_[term] : term.operands().vec();
  }

private:
  TermMap<char> isWritten_;
  TermMap<std::vector<Term>> origins_;
};

} // namespace

std::vector<TraceLine> linesOf(const Trace& trace) {
  std::vector<TraceLine> lines;
  for (const auto& [step, value] : trace)
    lines.push_back({step->text, step->line, step->name, value});
  return lines;
}

std::vector<ExcerptLine> traceBack(Term wrong, llvm::ArrayRef<Step> targetSteps,
                                   llvm::ArrayRef<NotedValue> target, const Trace& source, bool roughly) {
  const KnownWords known(source, roughly);
  Provenance provenance(targetSteps);
  llvm::DenseSet<unsigned> wanted = provenance.writtenAmong({wrong});
  std::vector<const NotedValue*> chain;
  for (const NotedValue& traced : llvm::reverse(target)) {
    // A wrong value may be one that the source has for another purpose.
    const bool isPassedOn = !chain.empty() && llvm::APInt::isSameValue(chain.back()->value, traced.value) &&
                            !traced.value.isZero();
    // Only the latest write of a term is the one that was read.
    if (!wanted.erase(traced.step->value.term.id()) ||
        (!chain.empty() && known.contain(traced.value) && !isPassedOn))
      continue;
    chain.push_back(&traced);
    wanted = provenance.writtenAmong(provenance.operandsOf(traced.step->value.term));
  }
  std::ranges::reverse(chain);
  if (chain.size() > mostLinesFromStart + mostLinesFromEnd)
    chain.erase(chain.begin() + mostLinesFromStart, chain.end() - mostLinesFromEnd);
  std::vector<ExcerptLine> lines;
  lines.reserve(chain.size());
  for (const NotedValue* traced : chain)
    lines.push_back(
        {traced->step->line, traced->step->text, traced->step->name + " = " + hexOf(traced->value)});
  return lines;
}

void addLine(std::vector<ExcerptLine>& excerpt, const Comparison& comparison, unsigned line,
             std::string written) {
  const std::vector<CodeLine> code = comparison.targetLines();
  if (const auto found = std::ranges::find(code, line, &CodeLine::line); found != code.end())
    excerpt.push_back({line, std::string(found->text), std::move(written)});
}

std::string sourceLineOf(const llvm::Instruction* instruction) {
  const llvm::DILocation* location = instruction ? instruction->getDebugLoc().get() : nullptr;
  if (!location || location->getLine() == 0)
    return {};
  std::string text = location->getFilename().str() + ":" + std::to_string(location->getLine());
  if (!location->getInlinedAt())
    return text;
  // The innermost line is often in a header.
  location = location->getInlinedAtLocation();
  return text + ", inlined at " + location->getFilename().str() + ":" + std::to_string(location->getLine());
}

std::string quote(const llvm::Instruction& instruction) {
  constexpr size_t mostCharacters = 100;
  std::string printed;
  llvm::raw_string_ostream(printed) << instruction;
  const llvm::StringRef text = llvm::StringRef(printed).ltrim().split('\n').first.split(", !").first;
  const std::string place = sourceLineOf(&instruction);
  return "`" + text.take_front(mostCharacters).str() + (text.size() > mostCharacters ? "...`" : "`") +
         (place.empty() ? "" : " (" + place + ")");
}

} // namespace wavecheck
