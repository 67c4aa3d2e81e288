#include "verify/static/memory_model/memory_model.h"

#include "verify/static/memory_model/copy_waits.h"
#include "verify/static/memory_model/message_waits.h"
#include "verify/static/memory_model/pairing.h"
#include "verify/static/memory_model/policies.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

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

} // namespace

void checkMemoryModel(const StaticSubject& subject, StaticReport& report) {
  if (!subject.source)
    return;
  const Caches caches(subject.target, subject.code);
  llvm::SmallSetVector<const llvm::Function*, 4> functions;
  functions.insert(subject.source);
  for (size_t next = 0; next < functions.size(); ++next) {
    const llvm::Function& source = *functions[next];
    const MachineFunction* code = next == 0 ? &subject.code : subject.assembly.find(source.getName());
    const size_t earlier = report.faults.size();
    if (code)
      checkOne(source, *code, subject.target, caches, report);
    else if (asksForOrder(source))
      report.assume("orders-hold");
    checkCachePolicies(source, code, subject.target, report);
    for (size_t fault = earlier; fault < report.faults.size() && next != 0; ++fault)
      report.faults[fault].callee = code->name;
    for (const llvm::Instruction& instruction : llvm::instructions(source))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (const llvm::Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          functions.insert(callee);
  }
}

} // namespace wavecheck
