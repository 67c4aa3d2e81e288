#include "verify/driver/row_pool.h"

#include "verify/driver/result_json.h"

namespace wavecheck {

void checkInWorkers(const RowWork& work, size_t first, size_t count, const CheckOptions& options,
                    const JobSlots& slots, const Send& send) {
  PoolWork pool{.count = count, .limits = {.seconds = 3 * options.seconds + 10}};
  pool.run = [&](size_t item, const Send& reply) { reply(printJson(work.check(first + item, options))); };
  pool.received = [&](size_t, const std::string& row) { send(row); };
  pool.failed = [&](size_t item, const ChildResult& ending) {
    if (options.prove) {
      CheckOptions testOnly = options;
      testOnly.prove = false;
      return checkInWorkers(work, first + item, 1, testOnly, slots, send);
    }
    Row row = work.emptyRow(first + item);
    row.result = {.verdict = Verdict::Unsupported, .reason = "the checker failed: " + describeEnding(ending)};
    send(printJson(row));
  };
  runPool(pool, slots);
}

} // namespace wavecheck
