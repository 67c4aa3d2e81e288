#include "verify/driver/row_pool.h"

#include "support/files.h"
#include "support/shell.h"
#include "verify/driver/result_json.h"
#include "verify/proving/refinement.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

constexpr std::string_view refusalPrefix = "it cannot be checked: ";

Row unchecked(Row row, std::string_view prefix, const std::string& cause) {
  row.result = {.verdict = Verdict::Unsupported, .reason = std::string(prefix) + cause};
  return row;
}

/// Says in the row of a check without proof why there is none.
Row unproved(Row row, const std::string& cause) {
  if (row.result.verdict == Verdict::Tested)
    row.result.reason += (row.result.reason.empty() ? "" : "; ") + ("the prover stopped: " + cause);
  return row;
}

Row checkKeepingClaims(const RowWork& work, size_t function, CheckOptions options) {
  if (work.claimFolder.empty())
    return work.check(function, options);
  constexpr size_t longestName = 80;
  Row row = work.emptyRow(function);
  std::string heading = printable(row.file + " @" + row.function + " " + row.flags);
  std::string name = row.function.substr(0, longestName);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
  options.claimFile = work.claimFolder + "/" + name + "-" +
                      llvm::utohexstr(llvm::xxh3_64bits(heading), /*LowerCase=*/true) + ".smt2";

  std::ignore = llvm::sys::fs::remove(options.claimFile);
  row = work.check(function, options);
  // Tests and static checks may overrule a proof.
  if (row.result.verdict > Verdict::Bounded)
    std::ignore = llvm::sys::fs::remove(options.claimFile);
  else if (llvm::sys::fs::exists(options.claimFile))
    writeFile(options.claimFile, "; " + heading + ": " + std::string(nameOf(row.result.verdict)) + "\n" +
                                     readFile(options.claimFile));
  return row;
}

Row checkCatching(const RowWork& work, size_t function, CheckOptions options) {
  try {
    return checkKeepingClaims(work, function, options);
  } catch (const InputError& error) {
    if (std::exchange(options.prove, false))
      return unproved(checkCatching(work, function, options), error.what());
    return unchecked(work.emptyRow(function), refusalPrefix, error.what());
  }
}

/// For a function that has cost its worker.
Row checkAgain(const RowWork& work, size_t function, CheckOptions options, const Limits& limits,
               ChildResult ending) {
  auto succeeds = [&] {
    ending = runIsolated([&] { return printJson(checkCatching(work, function, options)); }, limits);
    return ending.ending == Ending::Returned;
  };
  if (wasKilled(ending) && succeeds())
    return parseJson<Row>(ending.output, "a worker");
  if (std::string cause = describeEnding(ending); std::exchange(options.prove, false) && succeeds())
    return unproved(parseJson<Row>(ending.output, "a worker"), cause);
  if (ending.ending == Ending::TimedOut)
    return unchecked(work.emptyRow(function), "", "function too large to check within --timeout");
  return unchecked(work.emptyRow(function), checkerFailure, describeEnding(ending));
}

} // namespace

bool checkerFailed(const Result& result) {
  return result.verdict == Verdict::Unsupported &&
         (result.reason.starts_with(checkerFailure) || result.reason.starts_with(refusalPrefix));
}

void checkInWorkers(const RowWork& work, size_t first, size_t count, const CheckOptions& options,
                    const JobSlots& slots, const Send& send) {
  PoolWork pool{.count = count, .limits = {.seconds = 3 * options.seconds + 10}};
  pool.run = [&](size_t item, const Send& reply) {
    reply(printJson(checkCatching(work, first + item, options)));
  };
  pool.received = [&](size_t, const std::string& row) { send(row); };
  pool.failed = [&](size_t item, const ChildResult& ending) {
    send(printJson(checkAgain(work, first + item, options, pool.limits, ending)));
  };
  runPool(pool, slots);
}

} // namespace wavecheck
