#include "cli/finding_text.h"

#include "cli/arguments.h"
#include "reports/causes/known.h"
#include "reports/store.h"
#include "support/json.h"
#include "support/shell.h"

namespace wavecheck {

void addCause(llvm::json::Object& object, const std::string& cause) {
  const KnownCause* known = findKnownCause(cause);
  addText(object, "cause", cause);
  object["known"] = known != nullptr;
  addText(object, "cause_link", known ? known->report : "");
}

std::string describeCause(const std::string& cause) {
  const KnownCause* known = findKnownCause(cause);
  if (!known)
    return "new cause " + printable(cause);
  return "known cause " + cause + (known->report.empty() ? ", with no public report" : ": " + known->report);
}

std::vector<Finding> loadFindings(const std::vector<std::string>& paths, bool& missedAny) {
  std::vector<Finding> findings;
  for (const std::string& path : paths)
    for (const std::string& folder : findFindings(path)) {
      std::vector<std::string> damage;
      try {
        findings.push_back(loadFinding(folder));
        damage = findings.back().damage;
      } catch (const InputError& error) {
        damage = {error.what()};
      }
      llvm::for_each(damage, note);
      missedAny = missedAny || !damage.empty();
    }
  return findings;
}

} // namespace wavecheck
