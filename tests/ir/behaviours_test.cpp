#include "semantics/ir/supported.h"
#include "semantics/ir/undef.h"
#include "tests/ir/runner.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace wavecheck {
namespace {

std::string readFile(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void runCase(llvm::StringRef text) {
  auto [expectation, lines] = text.split('\n');
  Choices choices;
  choices.onesForArbitrary = expectation.consume_front("[ones] ");
  choices.doubts = expectation.consume_front("[doubts] ");
  choices.notes = expectation.consume_front("[notes] ");
  std::set<std::string> expected;
  for (const llvm::StringRef result : llvm::split(expectation, " | "))
    expected.insert(result.str());
  std::string globals;
  std::string attributes;
  std::string body;
  std::string type;
  for (llvm::StringRef line : llvm::split(lines, '\n')) {
    if (line.starts_with("ret "))
      type = line.drop_front(4).rsplit(' ').first;
    if (line.consume_front("global "))
      globals += line.str() + "\n";
    else if (line.consume_front("attributes "))
      attributes = line;
    else if (!line.starts_with("#"))
      body += line.str() + "\n";
  }
  const std::string module = "define " + type + " @f() " + attributes + " {\n" + body + "}\n" + globals;
  EXPECT_EQ(behaviours(module, choices), expected) << module;
}

TEST(Behaviours, AreExactlyThoseListed) {
  const std::string text = readFile(WAVECHECK_SOURCE_DIR "/tests/ir/behaviours.txt");
  llvm::SmallVector<llvm::StringRef> cases;
  llvm::StringRef(text).split(cases, "\n== ");
  ASSERT_GT(cases.size(), 1U);
  for (const llvm::StringRef one : llvm::drop_begin(cases))
    runCase(one);
}

TEST(Undef, IsChosenAgainAtEachUseUntilItIsSettled) {
  Graph graph;
  ir::Undefs undefs(graph);
  const Term derived = undefs.make(8) + graph.input("x", 8, Scope::Lane);
  EXPECT_NE(undefs.anotherUse(derived), derived);
  const Term settled = undefs.settle(derived);
  EXPECT_EQ(undefs.anotherUse(settled), settled);
}

TEST(SupportedIr, IsCurrentInTheDocs) {
  const std::string path = WAVECHECK_SOURCE_DIR "/docs/reference/supported-ir.md";
  const std::string page = readFile(path);
  const std::string current = page.substr(0, page.find("\n## ")) + describeSupportedIr();
  if (std::getenv("WAVECHECK_UPDATE_DOCS"))
    std::ofstream(path) << current;
  EXPECT_EQ(readFile(path), current) << "run again with WAVECHECK_UPDATE_DOCS=1";
}

} // namespace
} // namespace wavecheck
