#pragma once

#include "codegen/compile/compiler.h"
#include "fuzzers/edges.h"
#include "fuzzers/features.h"
#include "fuzzers/input.h"
#include "fuzzers/usage.h"
#include "process/servant.h"
#include "verify/driver/decide.h"

#include <utility>

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace wavecheck {

class LinkedBackend;

/// What came of one function.
struct Examined {
  std::string function;
  Verdict verdict = Verdict::Unsupported;
  std::string reason;
  std::string hazard; ///< The id of the rule, if a hazard is the fault.
  /// If the IR has no meaning here and two compilations disagree: the other one's command, and on what input.
  std::string difference;
  bool checkerFailed = false; ///< wavecheck itself crashed or hung; `reason` says how.
  unsigned machineInstructions = 0;
  uint64_t inputs = 0;
  double seconds = 0; ///< Of checking.
  std::vector<Feature> features;
  std::vector<std::string> mnemonics; ///< Or the kinds of operation that IR passes brought in.

  bool isFault() const { return verdict == Verdict::Miscompile || verdict == Verdict::Crash; }
  bool passed() const { return verdict <= Verdict::Tested; }
};

struct ExamineOptions {
  CheckOptions check{.prove = false, .seconds = 0.25, .inputs = 16384};
  /// A module that takes longer is split, so only a single function is ever said to hang.
  double compileSeconds = 2;
  /// For the difference oracle. Without it, the other selector or another -O level is compared.
  std::optional<Compiler> rival;
  unsigned modulesPerChild = 1;
  /// Whether `examine` adds the new edges of an instrumented LLVM to the features.
  bool followsEdges = false;
};

/// How one module's checks depart from the options.
struct Effort {
  uint64_t inputs = 0;     ///< Unless 0, it takes the place of the options' number.
  double proofSeconds = 0; ///< Unless 0, a proof of each function is tried for this long.
};

/// Compiles a module's functions together, and checks each that no other uses: the work of the fuzz target.
/// With -passes among the flags, it runs opt and checks the IR that comes out.
class Examiner {
public:
  Examiner(Compiler compiler, ExamineOptions options);
  ~Examiner();

  /// Works in a child process, so that a crash or a hang costs one function's result. The order of the
  /// results is not that of the functions, and after a few hangs the rest have none. Throws InputError for
  /// flags that the compiler refuses.
  std::vector<Examined> examine(const llvm::Module& module, const LlcFlags& flags, const Effort& effort = {});

  /// Works in this process, which a crash of the linked LLVM ends. Gives the module the flags' attributes.
  /// Returns the compilation, and reports no function if that failed.
  Compilation examineHere(llvm::Module& module, const LlcFlags& flags,
                          const std::function<void(const Examined&)>& report);

  /// Builds the tables of LLVM and of the model in this process, so that each child need not.
  void warmUp();
  Servant& child() { return servant_; }
  /// What the living child has used, which Usage::soFar counts only once it has ended.
  Usage usageOfChild() const { return servant_.seconds() > 0 ? usageOfChild_ : Usage(); }

  /// Seconds outside the operating system.
  struct Times {
    double compiling = 0;
    double checking = 0;
  };
  /// Those since the last call.
  Times takeTimes() { return std::exchange(times_, {}); }

private:
  void addEdges(const llvm::Function& function, const LlcFlags& flags, std::vector<Feature>& features);
  std::string examineInChild(const std::string& request);
  Compilation examinePasses(llvm::Module& module, const LlcFlags& flags,
                            const std::function<void(const Examined&)>& report);
  void examineSome(const FuzzInput& input, std::vector<std::string> names, std::vector<Examined>& results);
  Compilation compile(const Compiler& compiler, const llvm::Module& module, LlcFlags flags);
  std::string differenceFor(const llvm::Function& function, const Assembly& assembly, const LlcFlags& flags);

  Compiler compiler_;
  ExamineOptions options_;
  std::unique_ptr<LinkedBackend> backend_;
  /// Told when compiling has ended and when each check starts.
  std::function<void(std::string_view function)> starting_;
  std::optional<Edges> edges_;
  Times times_;
  unsigned timeouts_ = 0; ///< In the module in hand.
  Usage usageOfChild_;
  Descriptor log_ = Descriptor::inMemory(); ///< What the child has got done.
  Servant servant_;
};

} // namespace wavecheck
