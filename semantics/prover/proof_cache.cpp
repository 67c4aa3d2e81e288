#include "semantics/prover/proof_cache.h"

#include "semantics/term/walk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace wavecheck {
namespace {

/// Raise this when an operator's meaning changes, or a fault in the prover is mended.
constexpr uint64_t modelVersion = 3;

/// Terms are numbered in the order they are met, so the names of variables do not matter.
std::string digest(std::initializer_list<llvm::ArrayRef<Term>> groups) {
  std::vector<uint64_t> words{modelVersion};
  std::vector<Term> roots;
  for (const llvm::ArrayRef<Term> group : groups) {
    words.push_back(group.size());
    roots.insert(roots.end(), group.begin(), group.end());
  }
  llvm::DenseMap<unsigned, uint64_t> numbers;
  for (const Term term : postOrder(roots)) {
    numbers.try_emplace(term.id(), numbers.size());
    const uint64_t detail =
        term.is(Op::Var) ? uint64_t(term.graph().variable(term).hint.kind) : term.detail();
    words.insert(words.end(), {uint64_t(term.op()), term.width(), detail, term.perLane(),
                               term.graph().waveSize(), term.operands().size()});
    for (const Term operand : term.operands())
      words.push_back(numbers.lookup(operand.id()));
    if (term.isConstant())
      words.insert(words.end(), term.value().getRawData(),
                   term.value().getRawData() + term.value().getNumWords());
  }
  for (const Term root : roots)
    words.push_back(numbers.lookup(root.id()));
  return llvm::toHex(
      llvm::BLAKE3::hash<20>({reinterpret_cast<const uint8_t*>(words.data()), 8 * words.size()}),
      /*LowerCase=*/true);
}

} // namespace

ProofCache::ProofCache(const std::string& folder, llvm::ArrayRef<Term> failures,
                       llvm::ArrayRef<Term> activeFacts, llvm::ArrayRef<Term> inactiveFacts) {
  if (!folder.empty())
    path_ = folder + "/" + digest({failures, activeFacts, inactiveFacts}).insert(2, "/");
}

std::optional<CachedProof> ProofCache::find() const {
  if (path_.empty())
    return {};
  const auto file = llvm::MemoryBuffer::getFile(path_);
  const llvm::StringRef text = file ? (*file)->getBuffer() : "";
  if (text.size() != 2 || text[0] < '0' || text[0] > '3')
    return {};
  return CachedProof{Method(text[0] - '0'), text[1] != '0'};
}

void ProofCache::store(const CachedProof& proof) const {
  if (path_.empty() || llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path_)))
    return;
  llvm::consumeError(llvm::writeToOutput(path_, [&](llvm::raw_ostream& out) {
    out << unsigned(proof.method) << unsigned(proof.usedApproximationBounds);
    return llvm::Error::success();
  }));
}

} // namespace wavecheck
