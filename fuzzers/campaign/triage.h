#pragma once

#include "fuzzers/campaign/folder.h"
#include "verify/core/result.h"

#include <functional>
#include <set>

namespace wavecheck {

/// What a failing function looks like from outside. The lists are sorted.
struct Symptoms {
  Verdict verdict = Verdict::Miscompile;
  bool globalISel = false;
  std::string crash;  ///< The gist of the compiler's message.
  std::string hazard; ///< The id of the rule that is broken.
  std::vector<std::string> operations;
  std::vector<std::string> mnemonics;
  std::vector<std::string> emulatedTypes;

  /// A whole program's constructs are among its operations, under this mark.
  static constexpr char constructMark = '+';
  bool isOfProgram() const { return !operations.empty() && operations[0].starts_with(constructMark); }

  static Symptoms notedIn(const FuzzInput& input);
  void noteIn(FuzzInput& input) const;
};

/// How well a reduced finding explains a failing function, from 0 to 1. It is 1 if the function holds all of
/// the finding's operations and instructions, crashes with the same words, or breaks the same hazard rule.
double resemblance(const Symptoms& reduced, const Symptoms& failing);

/// Chooses which failing functions are worth reducing. A reduction costs as much as checking hundreds of
/// functions, and nearly all failures repeat a few faults, so the least familiar go first and the explained
/// ones never do. All its state is in the folder, under pending/ and known/.
class Triage {
public:
  static constexpr size_t mostPending = 64;
  /// From this familiarity up, a failure is probably a known fault in another form.
  static constexpr double familiar = 0.75;

  struct Failure {
    FuzzInput input;
    Symptoms symptoms;
    double familiarity = 0; ///< Mostly the best resemblance to a known finding.
  };

  /// Known findings count only for the compiler that `stamp` stands for.
  Triage(const CampaignFolder& folder, std::string stamp) : folder_(folder), stamp_(std::move(stamp)) {}

  /// Takes in what other workers have learnt.
  void refresh();
  /// Takes over the failures left in the folder whose names `isMine` accepts.
  void adoptPending(const std::function<bool(std::string_view name)>& isMine);

  /// Keeps a failure for later, or gives the id of the known finding that explains it.
  std::optional<std::string> add(FuzzInput input, const Symptoms& symptoms);
  /// The failure to reduce next, or null.
  const Failure* next() const { return pending_.empty() ? nullptr : &pending_.front(); }
  /// Forgets the failure that `next` gave, and took so long to reduce.
  void finishNext(double seconds);
  /// Records what a failure reduced to, and drops the pending ones that this explains.
  void learn(const std::string& id, FuzzInput reduced, const Symptoms& symptoms);

private:
  struct Known {
    std::string id;
    Symptoms symptoms;
  };

  double familiarityOf(const Symptoms& symptoms) const;
  void know(const Known& known);
  void reorder();

  const CampaignFolder& folder_;
  std::string stamp_;
  std::set<std::string> knownNames_;
  std::vector<Known> known_;
  std::vector<Failure> pending_;
  /// How many more seconds programs have had than small functions. Those fail far more often, and programs
  /// take far longer to reduce, so the two kinds share the time.
  double programsLead_ = 0;
};

} // namespace wavecheck
