#pragma once

#include "semantics/term/graph.h"
#include "verify/comparisons/machine_comparison.h"
#include "verify/driver/compiled_program.h"
#include "verify/proving/refinement.h"

#include <llvm/ADT/StringExtras.h>

#include <regex>

namespace wavecheck::samples {

struct Expansion {
  std::string type, operation, cpu = "gfx900", attributes;

  std::string text() const {
    return std::regex_replace("define T @f(T %a, T %b) " + attributes + " {\n  %r = " + operation +
                                  "\n  ret T %r\n}\n",
                              std::regex("\\bT\\b"), type);
  }
};

/// One for each lemma.
inline std::vector<Expansion> expansions() {
  const std::string flushing = R"("denormal-fp-math-f32"="preserve-sign,preserve-sign")";
  return {{"i32", "udiv T %a, %b"},
          {"i32", "srem T %a, %b", "gfx1030"},
          {"i16", "sdiv T %a, %b"},
          {"i64", "urem T %a, %b"},
          {"half", "fdiv T %a, %b"},
          {"float", "fdiv T %a, %b", "gfx900", flushing},
          {"double", "fdiv T 1.0, %a"},
          {"float", "call T @llvm.sqrt(T %a)"},
          {"float", "call T @llvm.sqrt(T %a)", "gfx900", flushing},
          {"double", "call T @llvm.sqrt(T %a)"}};
}

struct ExpansionMutants {
  bool originalProved = false;
  unsigned tried = 0;
  std::vector<std::string> proved;
};

/// For one in `stride` of the vector instructions that write a VGPR, gives the prover code without it, and
/// code in which its result is wrong for one value of a word of input. No test runs.
inline ExpansionMutants tryExpansionMutants(const Expansion& expansion, unsigned stride) {
  const Program program(
      {"expansion.ll", expansion.text()},
      LlcFlags({"-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + expansion.cpu, "-amdgpu-bypass-slow-div=0"}));
  const auto isProved = [&](const std::string& code, double seconds) {
    const CompiledProgram compiled(program, {"expansion.s", code});
    const Subject subject = compiled.subject(*program.find("f"));
    Graph graph(subject.target.waveSize);
    return proveRefinement(*compareWithMachine(graph, subject), {.knownDefined = true, .maySolve = false},
                           Deadline(seconds))
               .result.verdict == Verdict::Proved;
  };
  // v32 keeps an input that has no say in which results are used. It is free, as v33, s20 and s21 are.
  std::string code = program.compile().output;
  code.insert(code.find('\n', code.find("s_waitcnt")), "\n\tv_mov_b32 v32, v9");
  const auto corrupting = [&](const std::string& target, const std::string& bits) {
    const std::string mask = expansion.cpu == "gfx900" ? "s[20:21]" : "s20";
    return "\n\tv_mov_b32 v33, 0x3fa53c17\n\tv_cmp_eq_u32_e64 " + mask + ", v32, v33\n\tv_xor_b32 v33, " +
           bits + ", " + target + "\n\tv_cndmask_b32_e64 " + target + ", " + target + ", v33, " + mask;
  };
  // A false proof would go the way of the true one, and so take about as long.
  const double start = processorSeconds();
  ExpansionMutants results{isProved(code, 10)};
  const double seconds = 0.02 + 3 * (processorSeconds() - start);
  const std::regex instruction(R"(\n\tv_\w+ v\[?(\d\d?)\b[^\n]*)");
  unsigned index = 0;
  for (std::sregex_iterator each(code.begin(), code.end(), instruction), end; each != end; ++each) {
    if ((*each)[1] == "32" || index++ % stride != 0)
      continue;
    const std::string line = each->str();
    // The next instruction overwrites such a sum unread, so no fault in it is one.
    const std::regex overwrites("\n\tv_addc\\w+ v" + each->str(1) + ", vcc(, (?!v" + each->str(1) +
                                "\\b)\\w+)+\n");
    const bool isOnlyForCarry = std::regex_search(each->suffix().first, code.cend(), overwrites,
                                                  std::regex_constants::match_continuous);
    for (const std::string& changed : {std::string(), line + corrupting("v" + each->str(1), "0xc0800101")}) {
      if (!changed.empty() && isOnlyForCarry)
        continue;
      ++results.tried;
      if (isProved(std::string(code).replace(each->position(), each->length(), changed), seconds))
        results.proved.push_back((changed.empty() ? "without" : "a rare fault in") + line);
    }
  }
  return results;
}

} // namespace wavecheck::samples
