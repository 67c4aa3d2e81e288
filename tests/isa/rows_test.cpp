#include "semantics/isa/memory.h"
#include "semantics/term/walk.h"
#include "support/files.h"
#include "tests/isa/bench.h"
#include "tests/isa/rows.h"

#include <gtest/gtest.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace wavecheck {
namespace {

using llvm::StringRef;

const std::string testFolder = WAVECHECK_SOURCE_DIR "/tests/isa";

std::vector<std::string> tablesIn(const std::string& folder) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".tsv")
      paths.push_back(entry.path().string());
  return paths;
}

TEST(Rows, MatchTheModel) {
  for (const std::string& path : tablesIn(testFolder + "/rows")) {
    const std::vector<VectorRow> rows = readRows(path);
    EXPECT_FALSE(rows.empty()) << path;
    for (const VectorRow& row : rows) {
      EXPECT_FALSE(row.outputs.empty()) << row.text;
      for (const Inputs inputs : {Inputs::Constant, Inputs::Unknown})
        EXPECT_NO_THROW(EXPECT_EQ(show(outputsOf(row, inputs)), show(row.outputs)) << row.text) << row.text;
    }
  }
}

/// The columns of each row of a table.
std::vector<std::vector<std::string>> cellsOf(const std::string& path) {
  const std::string text = readFile(path);
  std::vector<std::vector<std::string>> rows;
  for (const StringRef line : llvm::split(text, '\n'))
    if (const auto cells = llvm::split(line, '\t'); line.starts_with("gfx"))
      rows.emplace_back(cells.begin(), cells.end());
  return rows;
}

struct SentValues : BenchEffects {
  void store(const Access& access, Bytes value) override {
    terms.insert(terms.end(), {access.address, value.bits});
  }

  std::vector<Term> terms;
};

TEST(Rows, GiveFixedFunctionUnitsExactlyTheirOperands) {
  const auto rows = cellsOf(testFolder + "/unit_operands.tsv");
  ASSERT_FALSE(rows.empty());
  for (const std::vector<std::string>& row : rows) {
    Bench bench(row.at(0));
    SentValues sent;
    bench.wave = Wave(bench.target, bench.launch, sent);
    bench.wave.setExec(bench.wave.exec().like(-1));
    const Term before = bench.get("v0");
    bench.run(row.at(1));
    if (bench.get("v0") != before)
      sent.terms.push_back(bench.get("v0"));
    std::set<std::string> used;
    for (const Term term : sent.terms)
      for (const Term variable : variablesOf(term))
        used.insert(bench.graph.variable(variable).name);
    const auto expected = llvm::split(row.at(2), ' ');
    EXPECT_EQ(used, std::set<std::string>(expected.begin(), expected.end())) << row.at(1);
  }
}

/// The instructions that have a row in a table of this repository.
std::set<const Definition*> definitionsWithRows() {
  const llvm::Regex mnemonic("^[a-z][a-z0-9]*_[a-z0-9_]+( |$)|^exp(ort)? ");
  std::set<const Definition*> found;
  for (const std::string& folder : {testFolder, testFolder + "/rows"})
    for (const std::string& path : tablesIn(folder))
      for (const std::vector<std::string>& row : cellsOf(path))
        for (const std::string& cell : row)
          for (const StringRef line : llvm::split(cell, ';'))
            if (mnemonic.match(line.trim()))
              found.insert(
                  instructionTable().find(readInstruction(line.trim()).mnemonic, targetNamed(row[0])));
  return found;
}

TEST(Rows, CoverEveryFamilyWithoutTheSharedVectors) {
  std::set<std::string> tested;
  for (const Definition* definition : definitionsWithRows())
    if (definition)
      tested.insert(definition->family);
  for (const Definition& definition : instructionTable().definitions())
    EXPECT_TRUE(!tested.insert(definition.family).second)
        << "no table in tests/isa has a row for the family \"" << definition.family << '"';
}

TEST(Rows, CoverEveryKindOfLoadStoreAndAtomic) {
  const std::set<const Definition*> tested = definitionsWithRows();
  const auto hasRow = [&](const std::string& ending) {
    return llvm::any_of(tested, [&](const Definition* definition) {
      return definition && StringRef(definition->spellings.front().mnemonic).ends_with(ending);
    });
  };
  for (const Transfer& transfer : loadTransfers())
    EXPECT_TRUE(hasRow(std::string("_load_") + transfer.name)) << transfer.name;
  for (const Transfer& transfer : storeTransfers())
    EXPECT_TRUE(hasRow(std::string("_store_") + transfer.name)) << transfer.name;
  for (const Atomic& atomic : atomics())
    EXPECT_TRUE(hasRow("_atomic_" + atomic.names.front())) << atomic.names.front();
}

} // namespace
} // namespace wavecheck
