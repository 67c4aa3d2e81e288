#include "verify/driver/row_pool.h"

#include "verify/driver/result_json.h"

namespace wavecheck {
namespace {

constexpr std::string_view failurePrefix = "the checker failed: ";

/// Checks one function again, alone. Nothing if that costs its worker too, and `ending` then says how.
std::optional<Row> checkAgain(const RowWork& work, size_t function, const CheckOptions& options,
                              const Limits& limits, ChildResult& ending) {
  ending = runIsolated([&] { return printJson(work.check(function, options)); }, limits);
  if (ending.ending != Ending::Returned)
    return std::nullopt;
  return parseJson<Row>(ending.output, "a worker");
}

Row rowAfterFailure(const RowWork& work, size_t function, CheckOptions options, const Limits& limits,
                    ChildResult ending) {
  if (wasKilled(ending))
    if (std::optional<Row> row = checkAgain(work, function, options, limits, ending))
      return *row;
  if (std::exchange(options.prove, false)) {
    std::string cause = "the prover failed: " + describeEnding(ending);
    if (std::optional<Row> row = checkAgain(work, function, options, limits, ending)) {
      if (row->result.verdict == Verdict::Tested)
        row->result.reason += (row->result.reason.empty() ? "" : "; ") + cause;
      return *row;
    }
  }
  Row row = work.emptyRow(function);
  row.result = {.verdict = Verdict::Unsupported,
                .reason = ending.ending == Ending::TimedOut
                              ? "a function that takes too long to check"
                              : std::string(failurePrefix) + describeEnding(ending)};
  return row;
}

} // namespace

bool checkerFailed(const Result& result) {
  return result.verdict == Verdict::Unsupported && result.reason.starts_with(failurePrefix);
}

void checkInWorkers(const RowWork& work, size_t first, size_t count, const CheckOptions& options,
                    const JobSlots& slots, const Send& send) {
  PoolWork pool{.count = count, .limits = {.seconds = 3 * options.seconds + 10}};
  pool.run = [&](size_t item, const Send& reply) { reply(printJson(work.check(first + item, options))); };
  pool.received = [&](size_t, const std::string& row) { send(row); };
  pool.failed = [&](size_t item, const ChildResult& ending) {
    send(printJson(rowAfterFailure(work, first + item, options, pool.limits, ending)));
  };
  runPool(pool, slots);
}

} // namespace wavecheck
