#pragma once

#include "semantics/term/graph.h"

#include <string>

/// A call of an unknown function is compared by what it hands over. Each lane writes that to a record for
/// each of its calls, in a part of private memory that no pointer reaches.
namespace wavecheck::call_record {

constexpr unsigned offsetBits = 12;
constexpr unsigned fieldBits = 8;
constexpr unsigned numberBits = 10;
constexpr uint32_t start = 0x8000'0000;
constexpr uint32_t mask = 0xc000'0000;

/// No other call has this number.
constexpr unsigned chainNumber = (1U << numberBits) - 1;

/// The name of a call's command, unless the call gives global memory new addresses.
constexpr const char* sharesGlobalMemory = "shares global memory";

/// The arguments' fields follow these.
enum Field : unsigned { Callee, Exec, FirstArgument };

inline Term addressOf(Term number, unsigned field, unsigned offset) {
  Graph& graph = number.graph();
  return join({graph.constant(offsetBits + fieldBits, 0), number, graph.constant(2, start >> 30)}) +
         (field << offsetBits | offset);
}

/// Whether the form of a private address shows that it lies in a record.
inline bool holds(Term address) {
  const Node& node = address.node();
  return ((node.knownOnes | node.knownZeros) & mask) == mask && (node.knownOnes & mask) == start;
}

inline std::string nameOf(uint32_t address) {
  const unsigned field = address >> offsetBits & ((1U << fieldBits) - 1);
  const unsigned offset = address & ((1U << offsetBits) - 1);
  const unsigned number = (address & ~mask) >> (offsetBits + fieldBits);
  return (field == Callee ? "the callee"
          : field == Exec ? "EXEC"
                          : "argument " + std::to_string(field - FirstArgument + 1)) +
         (offset == 0 ? "" : ", from byte " + std::to_string(offset) + ",") +
         (number == chainNumber ? " of the chain call" : " of unknown call " + std::to_string(number + 1));
}

} // namespace wavecheck::call_record
