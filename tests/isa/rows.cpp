#include "tests/isa/rows.h"

#include "semantics/isa/walker.h"
#include "semantics/term/simd.h"
#include "support/files.h"
#include "tests/isa/bench.h"

namespace wavecheck {
namespace {

using llvm::APInt;
using llvm::StringRef;

Values parseValues(StringRef text) {
  Values values;
  for (StringRef pair : llvm::split(text, ' '))
    if (auto [name, hex] = pair.split('='); !hex.empty())
      values[name.str()] = std::stoull(hex.str(), nullptr, 16);
  return values;
}

/// A term's value in each lane, or just once if it is the same for the wave.
struct Lanes {
  std::vector<APInt> values;

  const APInt& operator[](unsigned lane) const { return values[values.size() == 1 ? 0 : lane]; }
};

/// Makes each access at once, with the values that the row gives.
class RowEffects : public NoEffects {
public:
  RowEffects(Graph& graph, const Values& inputs) : graph_(graph), inputs_(inputs), memory_(inputs) {}

  std::vector<Lanes> evaluate(const std::vector<Term>& terms) const {
    Tape tape(graph_);
    std::vector<Column> columns;
    columns.reserve(terms.size());
    for (const Term term : terms)
      columns.push_back(tape.keep(term));
    std::vector<std::pair<Column, uint64_t>> leaves;
    for (const Term variable : std::vector(tape.variables())) {
      StringRef name = graph_.variable(variable).name;
      leaves.emplace_back(tape.keep(variable), name.consume_back(" given") ? inputs_.at(name.str()) : 0);
    }
    tape.finish();
    Evaluator evaluator(tape, 1);
    for (const auto& [column, value] : leaves)
      for (size_t entry = 0; entry < evaluator.entries(column.perLane); ++entry)
        evaluator.write(column, entry, APInt(column.width, value));
    evaluator.run();
    std::vector<Lanes> results(terms.size());
    for (auto [column, lanes] : llvm::zip(columns, results))
      for (size_t entry = 0; entry < evaluator.entries(column.perLane); ++entry)
        lanes.values.push_back(evaluator.read(column, entry));
    return results;
  }

  Bytes load(const Access& access) override {
    return {inEachLane(access, [](const APInt&, unsigned) { return std::optional<APInt>(); }),
            graph_.constant(access.bytes, 0)};
  }
  void store(const Access& access, Bytes value) override {
    const Lanes data = evaluate({value.bits})[0];
    inEachLane(access, [&](const APInt&, unsigned lane) { return data[lane]; });
  }
  Term atomic(const Access& access, const std::function<Term(Term)>& update) override {
    return inEachLane(access, [&](const APInt& old, unsigned lane) {
      return APInt(evaluate({update(graph_.constant(old))})[0][lane]);
    });
  }
  void dereferenceable(const Access&) override {}
  void faultIf(Term condition, std::string_view) override { countIf(condition, "faults"); }
  void unmodelledIf(Term condition, std::string_view) override { countIf(condition, "unmodelled"); }
  Term synchronise(const Synchronisation& event) override {
    countIf(event.guard, event.kind == Synchronisation::Kind::Signal ? "signals"
                         : event.kind == Synchronisation::Kind::Wait ? "waits"
                                                                     : "other-barrier-events");
    return graph_.boolean(true);
  }

  /// The words that were written, and the events.
  Values observed;

private:
  using Change = llvm::function_ref<std::optional<APInt>(const APInt& old, unsigned lane)>;

  void countIf(Term condition, const std::string& name) {
    if (llvm::is_contained(evaluate({condition})[0].values, APInt(1, 1)))
      ++observed[name];
  }

  static std::string wordAt(Space space, uint64_t address) {
    const char* name = space == Space::Global    ? "global@"
                       : space == Space::Local   ? "lds@"
                       : space == Space::Private ? "private@"
                                                 : "flat@";
    return name + llvm::utohexstr(address & ~uint64_t(3), /*LowerCase=*/true);
  }

  APInt readWord(const std::string& word) {
    return {32, memory_.try_emplace(word, 0x11111111).first->second};
  }

  /// Returns what each lane found, from the lowest lane up.
  Term inEachLane(const Access& access, Change change) {
    const std::vector<Lanes> lanes = evaluate({access.guard, access.address});
    const bool isScalar = !access.guard.perLane() && !access.address.perLane();
    Term found = graph_.constant(8 * access.bytes, 0);
    for (unsigned lane = 0; lane < (isScalar ? 1 : graph_.waveSize()); ++lane) {
      if (lanes[0][lane].isZero())
        continue;
      const uint64_t start = lanes[1][lane].getZExtValue();
      APInt old(8 * access.bytes, 0);
      for (unsigned byte = 0; byte < access.bytes; ++byte)
        old.insertBits(readWord(wordAt(access.space, start + byte)).extractBits(8, (start + byte) % 4 * 8),
                       8 * byte);
      if (const std::optional<APInt> fresh = change(old, lane))
        write(access.space, start, *fresh);
      found = isScalar ? graph_.constant(old) : ite(eq(laneId(graph_), lane), graph_.constant(old), found);
    }
    return found;
  }

  void write(Space space, uint64_t start, const APInt& value) {
    for (unsigned byte = 0; byte < value.getBitWidth() / 8; ++byte) {
      const std::string name = wordAt(space, start + byte);
      APInt word = readWord(name);
      word.insertBits(value.extractBits(8, 8 * byte), (start + byte) % 4 * 8);
      observed[name] = memory_[name] = word.getZExtValue();
    }
  }

  Graph& graph_;
  const Values& inputs_;
  Values memory_;
};

bool isRegister(StringRef name) {
  return !name.contains('@') && !name.contains('/') &&
         !llvm::is_contained<StringRef>({"faults", "signals", "waits", "unmodelled"}, name);
}

void setRegisters(Bench& bench, const Values& values, Inputs inputs) {
  Graph& graph = bench.graph;
  bench.set("exec_hi", graph.constant(32, 0));
  for (const auto& [name, value] : values) {
    if (!isRegister(name))
      continue;
    const Scope scope = name[0] == 'v' && llvm::isDigit(name[1]) ? Scope::Lane : Scope::Wave;
    Term given =
        inputs == Inputs::Constant ? graph.constant(32, value) : graph.input(name + " given", 32, scope);
    if (const auto step = values.find(name + "/lane"); step != values.end())
      given = given + laneId(graph) * graph.constant(32, step->second);
    bench.set(name, given);
  }
}

void run(Bench& bench, std::string code) {
  if (!StringRef(code).contains("s_endpgm"))
    return bench.run(code);
  std::ranges::replace(code, ';', '\n');
  const Assembly assembly = readAssembly("row:\n" + code + "\n", "row");
  bench.wave = MachineCode(assembly.functions.at(0), assembly).run(bench.wave, {}).wave;
}

} // namespace

std::vector<VectorRow> readRows(const std::string& path) {
  const std::string text = readFile(path);
  std::vector<VectorRow> rows;
  for (const StringRef line : llvm::split(text, '\n')) {
    if (!line.starts_with("gfx"))
      continue;
    llvm::SmallVector<StringRef> columns(llvm::split(line, '\t'));
    columns.resize(6);
    VectorRow row{
        line.str(),      columns[0].str(), columns[2].str(), parseValues(columns[3]), parseValues(columns[4]),
        columns[5].str()};
    row.inputs["mode"] = std::stoull(columns[1].str(), nullptr, 16);
    row.inputs.try_emplace("exec_lo", 1);
    rows.push_back(row);
  }
  return rows;
}

Values outputsOf(const VectorRow& row, Inputs inputs) {
  Bench bench(row.processor);
  RowEffects effects(bench.graph, row.inputs);
  bench.wave = Wave(bench.target, bench.launch, effects);
  setRegisters(bench, row.inputs, inputs);
  run(bench, row.code);

  Values outputs = effects.observed;
  for (const auto& [name, expected] : row.outputs) {
    if (!isRegister(name))
      continue;
    const auto [reg, lane] = StringRef(name).split('[');
    const Lanes lanes = effects.evaluate({bench.get(reg.str())})[0];
    outputs[name] = lanes[lane.empty() ? 0 : std::stoul(lane.str())].getZExtValue();
  }
  return outputs;
}

std::string show(const Values& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += name + "=" + llvm::utohexstr(value, true) + " ";
  return text;
}

} // namespace wavecheck
