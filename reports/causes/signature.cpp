#include "reports/causes/signature.h"

#include "semantics/isa/opcode.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

/// Each operation stands for its mirror image too, as in `smax|smin`, and a matrix product or a wave's
/// reduction for all its kin.
std::string withMirror(const std::string& operation) {
  for (const std::string family : {"amdgcn.mfma.", "amdgcn.smfmac.", "amdgcn.wmma.", "amdgcn.wave.reduce."})
    if (operation.starts_with(family))
      return family + "*";
  if (operation == "sin" || operation == "cos")
    return "cos|sin";
  for (const auto& [one, other] : {std::pair{"max", "min"},
                                   {"ctlz", "cttz"},
                                   {"fshl", "fshr"},
                                   {"fptosi", "fptoui"},
                                   {"sitofp", "uitofp"},
                                   {"_sint", "_uint"},
                                   {"sint_", "uint_"}}) {
    const std::string first = llvm::Regex(other).sub(one, operation);
    if (const std::string second = llvm::Regex(one).sub(other, operation); first != second)
      return llvm::join_items("|", first, second);
  }
  return operation;
}

/// Whether an operation may be there only to give a larger program's bug something to spoil.
bool isFiller(llvm::StringRef operation) {
  return llvm::is_contained(
             {"add",  "sub",   "mul",           "and",    "or",   "xor",  "shl",    "lshr",
              "ashr", "icmp",  "icmp-equality", "select", "phi",  "br",   "switch", "getelementptr",
              "load", "store", "fadd",          "fsub",   "fmul", "fcmp", "asm"},
             operation) ||
         operation.starts_with("amdgcn.workitem.id") || operation.starts_with("amdgcn.mbcnt") ||
         llvm::is_contained({"vector.reduce.xor", "vector.reduce.add"}, operation);
}

/// Writes the pattern that tells a cause from others.
class Signature {
public:
  explicit Signature(const FaultTraits& traits) : traits_(traits) {
    const bool isInSelection = traits.has("pass", "isel");
    addAll("shows");
    if (traits.has("shows", "rule")) {
      addRule();
      return;
    }
    addAll("pass");
    if (isInSelection)
      addAll("selector");
    if (traits.has("shows", "crash")) {
      addCrash();
      return;
    }
    addAll("says");
    addAll("changes");
    addAll("flag");
    if (isOfWholeProgram(traits)) {
      words_.emplace_back(traits.has("has", "loop") ? "has:loop" : "!has:loop");
      addOperations(/*allCount=*/false);
      return;
    }
    addAll("cpu");
    addOperations(/*allCount=*/true);
    addAll("fill");
    addAll("vector");
    for (const std::string& type : traits.valuesOf("type"))
      if (!llvm::is_contained({"i1", "i32", "f32"}, type))
        words_.push_back("type:" + type);
  }

  Cause cause() const {
    const std::string text = llvm::join(words_, " ");
    std::string word = llvm::StringRef(subject_).split('|').first.rtrim(".*").str();
    std::ranges::replace_if(word, [](char c) { return !llvm::isAlnum(c); }, '-');
    return {"new-" + std::string(traits_.has("shows", "crash") ? "crash-" : "") + word + "-" +
                llvm::utohexstr(llvm::xxh3_64bits(text) >> 40, /*LowerCase=*/true, /*Width=*/6),
            text};
  }

private:
  void addAll(const std::string& kind) {
    for (const std::string& value : traits_.valuesOf(kind))
      words_.push_back(llvm::join_items(":", kind, value));
  }

  void addRule() {
    addAll("rule");
    subject_ = llvm::join(traits_.valuesOf("rule"), "-");
    for (const std::string& mnemonic : traits_.valuesOf("cites"))
      words_.push_back("cites:" + std::string(stemOf(mnemonic)) + "*");
    words_.emplace_back(traits_.has("has", "loop") ? "has:loop" : "!has:loop");
    words_.emplace_back(traits_.has("has", "call") ? "has:call" : "!has:call");
    // These lower memory accesses in ways of their own.
    for (const char* type : {"p7", "p8", "p9"})
      if (traits_.has("type", type))
        words_.push_back(std::string("type:") + type);
  }

  void addCrash() {
    if (traits_.has("says", "cannot-select-atomic")) {
      addAll("says");
      for (const std::string& type : traits_.valuesOf("type"))
        if (type.starts_with("p"))
          words_.push_back("type:" + type);
      subject_ = "atomic";
      return;
    }
    subject_ = llvm::join(traits_.valuesOf("pass"), "-");
    // The verifier says what is wrong, wherever the crash then comes.
    if (traits_.match("invalid:*"))
      return addAll("invalid");
    if (traits_.match("says:cannot-select-*")) {
      const std::string node = withMirror(traits_.valuesOf("says")[0].substr(std::size("cannot-select")));
      words_.push_back("says:cannot-select-" + llvm::Regex("[|]").sub("|cannot-select-", node));
      subject_ = node;
      return;
    }
    addAll("says");
    // These passes take one instruction at a time, and fail on one that they do not know. Any other pass
    // fails on a shape, which many operations make.
    if (subject_.empty() || traits_.match("pass:amdgpu-isel|irtranslator|legalizer|*regbankselect|"
                                          "amdgpu-regbanklegalize|instruction-select|verify"))
      addOperations(/*allCount=*/true);
    else if (traits_.match("pass:branch-relaxation|*asm-printer"))
      addOperations(/*allCount=*/false);
    else if (traits_.has("pass", "postrapseudos")) // It fails on a copy, which a selector made.
      addAll("selector");
  }

  void addOperations(bool allCount) {
    const std::string kind = traits_.valuesOf("op").empty() ? "ir" : "op";
    std::set<std::string> operations;
    for (const std::string& operation : traits_.valuesOf(kind))
      if (allCount ? operation != "ret" : kind == "op" && !isFiller(operation))
        operations.insert(withMirror(operation));
    for (const std::string& operation : operations)
      words_.push_back(llvm::join_items(":", kind, operation));
    const auto rarest = llvm::find_if_not(operations, isFiller);
    subject_ = !allCount ? traits_.valuesOf(traits_.has("pass", "isel") ? "shows" : "pass").at(0)
               : rarest != operations.end() ? *rarest
               : operations.empty()         ? "return"
                                            : *operations.rbegin();
    if (kind == "ir")
      operations.insert("ret");
    if (allCount)
      words_.push_back("only-" + kind + ":" + llvm::join(operations, "|"));
  }

  const FaultTraits& traits_;
  std::vector<std::string> words_;
  std::string subject_;
};

} // namespace

bool isOfWholeProgram(const FaultTraits& traits) {
  return traits.match("has:branch|loop|call|lds !shows:rule|crash") &&
         (traits.match("!pass:isel") || traits.match("shows:preserved|hang|call|barrier"));
}

Cause newCause(const FaultTraits& traits) { return Signature(traits).cause(); }

} // namespace wavecheck
