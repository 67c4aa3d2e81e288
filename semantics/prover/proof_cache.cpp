#include "semantics/prover/proof_cache.h"

#include "semantics/term/walk.h"
#include "support/errors.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <link.h>

namespace wavecheck {
namespace {

/// A hash of the running program, so that no other build, whose prover or operators may differ, finds its
/// proofs. The linker has worked it out already.
llvm::ArrayRef<uint8_t> buildId() {
  llvm::ArrayRef<uint8_t> id;
  auto readNotes = [](dl_phdr_info* program, size_t, void* found) {
    for (const ElfW(Phdr) & segment : llvm::ArrayRef(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE)
        continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      llvm::ArrayRef rest(reinterpret_cast<const uint8_t*>(program->dlpi_addr + segment.p_vaddr),
                          segment.p_memsz);
      while (rest.size() >= sizeof(ElfW(Nhdr))) {
        const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(rest.data());
        const size_t start = llvm::alignTo(sizeof note + note.n_namesz, segment.p_align);
        if (note.n_type == NT_GNU_BUILD_ID)
          *static_cast<llvm::ArrayRef<uint8_t>*>(found) = rest.slice(start, note.n_descsz);
        rest = rest.drop_front(
            std::min<size_t>(rest.size(), start + llvm::alignTo(note.n_descsz, segment.p_align)));
      }
    }
    return 1; // The program comes first, and its libraries are not wanted.
  };
  dl_iterate_phdr(readNotes, &id);
  return id;
}

/// Terms are numbered in the order they are met, so the names of variables do not matter.
std::string digest(std::initializer_list<llvm::ArrayRef<Term>> groups) {
  std::vector<uint64_t> words;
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
  static const std::string build = llvm::toHex(buildId(), /*LowerCase=*/true);
  if (!folder.empty() && !build.empty())
    path_ = folder + "/" + build + "/" + digest({failures, activeFacts, inactiveFacts}).insert(2, "/");
}

std::optional<CachedProof> ProofCache::find() const {
  if (path_.empty())
    return {};
  const auto file = llvm::MemoryBuffer::getFile(path_);
  const llvm::StringRef text = file ? (*file)->getBuffer() : "";
  if (text.size() != 2 || text[0] < '0' || text[0] > '3' || !llvm::isHexDigit(text[1]))
    return {};
  return CachedProof{Method(text[0] - '0'), llvm::hexDigitValue(text[1])};
}

void ProofCache::store(const CachedProof& proof) const {
  if (path_.empty())
    return;
  try {
    makeFolder(llvm::sys::path::parent_path(path_).str());
    writeFile(path_, std::to_string(unsigned(proof.method)) + llvm::hexdigit(proof.reliance));
  } catch (const InputError&) {
    return; // The next run proves it again.
  }
}

} // namespace wavecheck
