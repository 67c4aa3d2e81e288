#include "semantics/term/simd.h"

#include "semantics/term/graph.h"
#include "semantics/term/matrix_kernel.h"
#include "semantics/term/operators.h"
#include "semantics/term/scalar.h"
#include "semantics/term/scalar_float.h"
#include "semantics/term/tape_code.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <numeric>

namespace wavecheck {
namespace {

using Fill = PlaneInfo::Fill;

/// Planes start on cache lines, and are staggered so that they do not all share the cache's sets.
constexpr size_t lineEntries = 16;

bool isPermanent(const PlaneInfo& plane) { return plane.kept || plane.fill != Fill::Computed; }

void runMatrixStep(Evaluator& evaluator, const ScalarStep& step, InstructionSet set) {
  const auto planesOf = [&](const Column& column) {
    return llvm::map_to_vector<32>(column.planes, [&](Plane plane) { return evaluator.plane(plane); });
  };
  const MatrixForm form = MatrixForm::unpack(step.term.detail());
  const size_t entries = evaluator.entries(true);
  multiplyPlanes(set, form,
                 {planesOf(step.operands[0]), planesOf(step.operands[1]), planesOf(step.operands[2]),
                  planesOf(step.result)},
                 entries);
  evaluator.work += entries * form.itemsOfD() * (4 + form.storedDepth());
}

void runScalarStep(Evaluator& evaluator, const ScalarStep& step) {
  const size_t entries = evaluator.entries(step.result.perLane);
  const Term term = step.term;
  if (term.is(Op::InitialByte)) {
    const uint32_t *low = evaluator.plane(step.operands[0].planes[0]),
                   *high = evaluator.plane(step.operands[0].planes[1]);
    uint32_t* out = evaluator.plane(step.result.planes[0]);
    for (size_t i = 0; i < entries; ++i)
      out[i] = seededByte(evaluator.memorySeed + i, low[i] | uint64_t{high[i]} << 32);
    return;
  }
  const uint32_t* only = step.only ? evaluator.plane(*step.only) : nullptr;
  for (size_t word = 0; word < step.otherwise.size(); ++word)
    std::copy_n(evaluator.plane(step.otherwise[word]), entries, evaluator.plane(step.result.planes[word]));
  llvm::APInt operands[3], result;
  bool computed = false;
  for (size_t line = 0; line < entries; line += lineEntries) {
    const size_t end = std::min(entries, line + lineEntries);
    if (only && end - line == lineEntries &&
        std::reduce(only + line, only + line + lineEntries, 0U, std::bit_or()) == 0)
      continue;
    for (size_t i = line; i < end; ++i) {
      if (only && !only[i])
        continue;
      // A witness mostly has one value in all lanes.
      bool repeats = computed;
      for (size_t k = 0; k < step.operands.size(); ++k) {
        llvm::APInt operand = evaluator.read(step.operands[k], i);
        repeats = repeats && operand == operands[k];
        operands[k] = std::move(operand);
      }
      if (!repeats)
        result = applyOperator(term.op(), term.width(), term.detail(),
                               llvm::ArrayRef(operands, step.operands.size()));
      evaluator.work += repeats                           ? 100
                        : term.is(Op::Matrix)             ? 20'000
                        : hasTrait(term, OpTraits::Float) ? 2500
                                                          : 400;
      computed = true;
      evaluator.write(step.result, i, result);
    }
  }
}

} // namespace

uint8_t seededByte(uint64_t seed, uint64_t address) {
  uint64_t hash = (address / 4 ^ seed * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  hash = (hash ^ hash >> 31) * 0x94d049bb133111eb;
  // One word in four is an edge: of i32, f32 or two halves.
  static constexpr uint32_t edges[16] = {
      0,          1,          0xffffffff, 0x80000000, 0x7fffffff, 0x7f800000, 0x7fc00000, 0x7f800001,
      0x3f800000, 0x00800000, 0x80000001, 0x7c007c01, 0x3c000001, 0x80008000, 7,          0x04000200};
  const uint32_t word = hash >> 62 == 0 ? edges[hash >> 58 & 15] : uint32_t(hash >> 24);
  return word >> 8 * (address % 4);
}

Plane TapeCode::addPlane(PlaneInfo::Fill fill, bool perLane) {
  const auto now = uint32_t(operations.size());
  planes.push_back({.fill = fill, .perLane = perLane, .defined = now, .lastUsed = now});
  return planes.size() - 1;
}

Tape::Tape(Graph& graph, InstructionSet set, bool independentLanes) : code_(std::make_unique<TapeCode>()) {
  code_->set = set;
  code_->independentLanes = independentLanes;
  code_->lanes = independentLanes ? 1 : graph.waveSize();
}

Tape::~Tape() = default;

Column Tape::use(Term term) {
  visitOperandsFirst(
      term, [&](Term each) { return !code_->lowered[each].empty(); },
      [&](Term each) {
        Planes planes = lowerTerm(*code_, each);
        code_->lowered[each] = std::move(planes);
      });
  const Planes& planes = code_->lowered[term];
  for (const Plane plane : planes)
    code_->touch(plane);
  return {{planes.begin(), planes.end()}, term.width(), code_->perLane(term)};
}

Column Tape::keep(Term term) {
  Column column = use(term);
  for (const Plane plane : column.planes)
    code_->planes[plane].kept = true;
  return column;
}

size_t Tape::position() const { return code_->operations.size(); }
const std::vector<Term>& Tape::variables() const { return code_->variables; }

void Tape::closeLoop(size_t start) {
  for (PlaneInfo& plane : code_->planes)
    if (plane.defined < start && plane.lastUsed >= start)
      plane.lastUsed = position();
}

void Tape::finish() {
  std::vector<PlaneInfo>& planes = code_->planes;
  std::vector<Plane> byEnd;
  for (Plane plane = 0; plane < planes.size(); ++plane) {
    if (isPermanent(planes[plane]))
      planes[plane].slot = code_->slots[planes[plane].perLane]++;
    else
      byEnd.push_back(plane);
  }
  std::ranges::sort(byEnd, {}, [&](Plane plane) { return planes[plane].lastUsed; });
  std::vector<uint32_t> spare[2];
  auto ended = byEnd.begin();
  for (PlaneInfo& plane : planes) {
    if (isPermanent(plane))
      continue;
    for (; planes[*ended].lastUsed < plane.defined; ++ended)
      spare[planes[*ended].perLane].push_back(planes[*ended].slot);
    std::vector<uint32_t>& pool = spare[plane.perLane];
    if (pool.empty())
      pool.push_back(code_->slots[plane.perLane]++);
    plane.slot = pool.back();
    pool.pop_back();
  }
}

Evaluator::Evaluator(const Tape& tape, size_t waves)
    : code_(*tape.code_), waves_(waves), lanes_(code_.lanes) {
  const size_t strides[2] = {llvm::alignTo(entries(false), lineEntries) + lineEntries,
                             llvm::alignTo(entries(true), lineEntries) + lineEntries};
  const size_t laneStart = code_.slots[0] * strides[0];
  storage_ =
      std::make_unique_for_overwrite<uint32_t[]>(laneStart + code_.slots[1] * strides[1] + lineEntries);
  uint32_t* start = storage_.get() + (-(reinterpret_cast<uintptr_t>(storage_.get()) / 4) % lineEntries);
  for (const PlaneInfo& info : code_.planes) {
    uint32_t* plane =
        planes_.emplace_back(start + (info.perLane ? laneStart : 0) + info.slot * strides[info.perLane]);
    if (info.fill == Fill::LaneId)
      for (size_t i = 0; i < entries(true); ++i)
        plane[i] = i % lanes_;
    else if (info.fill != Fill::Computed)
      std::fill_n(plane, entries(info.perLane), info.constant);
  }
}

llvm::APInt Evaluator::read(const Column& column, size_t entry) const {
  if (column.planes.size() == 1)
    return {column.width, planes_[column.planes[0]][entry]};
  llvm::SmallVector<uint64_t, 4> words((column.planes.size() + 1) / 2);
  for (size_t i = 0; i < column.planes.size(); ++i)
    words[i / 2] |= uint64_t{planes_[column.planes[i]][entry]} << 32 * (i % 2);
  return {column.width, words};
}

void Evaluator::write(const Column& column, size_t entry, const llvm::APInt& value) {
  assert(value.getBitWidth() == column.width);
  for (size_t i = 0; i < column.planes.size(); ++i)
    planes_[column.planes[i]][entry] = uint32_t(value.getRawData()[i / 2] >> 32 * (i % 2));
}

void Evaluator::run(size_t from, size_t to) {
  for (const TapeEntry& operation : llvm::ArrayRef(code_.operations).slice(from, to - from)) {
    if (!operation.kernel) {
      const ScalarStep& step = code_.scalarSteps[operation.parameter];
      if (step.term.is(Op::Matrix) && step.result.perLane)
        runMatrixStep(*this, step, code_.set);
      else
        runScalarStep(*this, step);
      continue;
    }
    KernelCall call;
    for (unsigned i = 0; i < operation.inputs; ++i)
      call.in[i] = planes_[operation.in[i]];
    for (unsigned i = 0; i < operation.outputs; ++i)
      call.out[i] = planes_[operation.out[i]];
    call.entries = entries(operation.perLane);
    call.parameter = operation.parameter;
    operation.kernel(call);
    work += call.entries + 64;
  }
}

void Evaluator::run() { run(0, code_.operations.size()); }

} // namespace wavecheck
