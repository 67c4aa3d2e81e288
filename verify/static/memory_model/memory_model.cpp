#include "verify/static/memory_model/memory_model.h"

#include "verify/static/launch/source_facts.h"
#include "verify/static/memory_model/copy_waits.h"
#include "verify/static/memory_model/message_waits.h"
#include "verify/static/memory_model/pairing.h"
#include "verify/static/memory_model/policies.h"

#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

using namespace memory_model;

void checkOne(const llvm::Function& source, const MachineFunction& function, const Target& target,
              const Caches& caches, StaticReport& report) {
  checkCopyWaits(source, function, target, report);
  checkMessageWaits(function, target, report);
  checkRequestWaits(source, function, target, report);
  const bool hasOrders = asksForOrder(source);
  const bool hasLateLoads = mayHaveStaleLoad(function, source);
  if (!hasOrders && !hasLateLoads)
    return;
  const DescribedCode code(function, target);
  if (hasOrders)
    checkOrders(code, source, caches, report);
  if (hasLateLoads)
    checkScalarLoads(code, source, caches, report);
}

const MachineFunction* codeOf(const llvm::Function& source, const StaticSubject& subject) {
  return &source == subject.source ? &subject.code : subject.assembly.find(source.getName());
}

} // namespace

void checkMemoryModel(const StaticSubject& subject, StaticReport& report) {
  if (!subject.source)
    return;
  const Caches caches(subject.target, subject.code);
  for (const llvm::Function* source : launch::withCallees(*subject.source)) {
    const MachineFunction* code = codeOf(*source, subject);
    const size_t earlier = report.faults.size();
    if (code)
      checkOne(*source, *code, subject.target, caches, report);
    else if (asksForOrder(*source))
      report.assume("orders-hold");
    checkCachePolicies(*source, code, subject.target, report);
    for (size_t fault = earlier; fault < report.faults.size() && source != subject.source; ++fault)
      report.faults[fault].callee = code->name;
  }
}

std::string reviewMemoryModel(const StaticSubject& subject, const Counterparts& counterparts) {
  const Caches caches(subject.target, subject.code);
  for (const llvm::Function* source : launch::withCallees(*subject.source)) {
    const MachineFunction* function = codeOf(*source, subject);
    const bool hasOrders = asksForOrder(*source);
    if (!function && hasOrders)
      return std::string(inlinedOrder);
    if (!function || (!hasOrders && !mayHaveStaleLoad(*function, *source)))
      continue;
    const DescribedCode code(*function, subject.target);
    std::string objection = hasOrders ? reviewOrders(code, *source, caches, counterparts) : "";
    if (objection.empty())
      objection = reviewScalarLoads(code, *source, counterparts);
    if (!objection.empty())
      return objection;
  }
  return "";
}

} // namespace wavecheck
