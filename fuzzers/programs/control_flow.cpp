// Branches and loops. Each is uniform or divergent as its statement is, and every loop ends.

#include "fuzzers/programs/writer.h"

#include <llvm/Support/SaveAndRestore.h>

namespace wavecheck::programs {
namespace {

/// Blocks with edges at random. One that leads back uses up fuel.
void graph(Writer& w, bool hasCycles) {
  const unsigned nodes = w.dice().between(3, 6);
  const auto label = [](unsigned node) { return "node" + std::to_string(node); };
  const llvm::SaveAndRestore inside(w.control);
  w.control.inLoop |= hasCycles;
  w.control.settled &= !hasCycles;
  w.write("$F = $slot(i32); store i32 {1..3}, ptr $F");
  w.write("br i1 $condition(), label %node0, label %" + label(w.dice().between(1, nodes - 1)));
  for (unsigned node = 0; node < nodes; ++node) {
    w.write(label(node) + ":");
    w.writeBranch();
    const bool leadsBack = hasCycles && (node + 1 == nodes || w.dice().percent(30));
    w.let('A', w.fill("%" + label(node + 1)));
    w.let('B', w.fill("%" + label(leadsBack ? w.dice().below(node + 1) : w.dice().between(node + 1, nodes))));
    w.let('C', w.condition());
    if (leadsBack) {
      w.let('L', w.compute(w.fill("load i32, ptr $F")));
      w.write("store i32 " + w.compute(w.fill("sub i32 $L, 1")) + ", ptr $F");
      w.let('C', w.compute(w.fill("and i1 $C, ") + w.compute(w.fill("icmp sgt i32 $L, 0"))));
    }
    w.write(w.fill("$A") == w.fill("$B") ? "br label $A" : "br i1 $C, label $B, label $A");
  }
  w.write(label(nodes) + ":");
}

// clang-format off
constexpr Construct constructs[] = {
    {"if", 14, {}, "br i1 $condition(), label %then, label %join; then:; $branch(); br label %join; join:"},
    {"if-else", 12, {}, R"(
      br i1 $condition(), label %then, label %else
      then:; $branch(); br label %join
      else:; $branch(); br label %join
      join:)"},
    {"switch", 4, {}, R"(
      switch i32 $below(8), label {%join|%c} [i32 0, label %a i32 {1..2}, label %b i32 {3..5}, label %c i32 6, label %a]
      a:; $branch(); br label {%join|%b}
      b:; $branch(); br label {%join|%c}
      c:; $branch(); br label %join
      join:)"},
    {"do-while", 9, {}, R"(
      $I = $slot(i32); $N = {$below(4)|$below(4)|{1..3}}; store i32 0, ptr $I; br label %head
      head:; %i = load i32, ptr $I; {$result(i32, %i)|}; $repeated(%exit, %latch); br label %latch
      latch:; %next = add i32 %i, 1; store i32 %next, ptr $I
      %more = icmp ult i32 %i, $N; br i1 %more, label %head, label %exit
      exit:; {$keep(i32, %i)|})"},
    {"while", 6, {}, R"(
      $I = $slot(i32); store i32 $below(4), ptr $I; br label %head
      head:; %i = load i32, ptr $I; %done = icmp eq i32 %i, 0; br i1 %done, label %exit, label %body
      body:; $repeated(%exit, %latch); br label %latch
      latch:; %next = add i32 %i, -1; store i32 %next, ptr $I; br label %head
      exit:; {$keep(i32, %i)|})"},
    // A value that is uniform in each round, and not once lanes have left in different rounds.
    {"search", 4, {}, R"(
      $I = $slot(i32); $N = $below(4); $U = $uniform(i32); store i32 0, ptr $I; br label %head
      head:; %i = load i32, ptr $I; %mixed = {add|xor|mul} i32 %i, $U; %flag = trunc i32 %mixed to i1
      $repeated(%exit); %next = add i32 %i, 1; store i32 %next, ptr $I
      %more = icmp ult i32 %i, $N; br i1 %more, label %head, label %exit
      exit:; {$keep(i32, %mixed)|$keep(i1, %flag)}
      br i1 %flag, label %then, label %join; then:; $divergent(); br label %join; join:)"},
    {"goto-end", 3, {}, "$leavable(%end); br label %end; end:"},
    {"jump", 22, {MayJump}, "$jump(%stay); stay:"},
    {"jump-after-work", 10, {MayJump}, "$jump(%stay, work); stay:"},
    {"return", 8, {MayReturn}, R"(
      br i1 $condition(), label %leave, label %stay; leave:; $unsettled(); $return(); stay:)"},
    // The product of two neighbours is even, which the backend does not know.
    {"dead-end", 2, {}, R"(
      $X = $variable(i32); %next = add i32 $X, 1; %even = mul i32 $X, %next; %never = trunc i32 %even to i1
      br i1 %never, label %dead, label %live; dead:; {unreachable|br label %dead}; live:)"},
    {"forward-graph", 6, {}, "", [](Writer& w) { graph(w, /*hasCycles=*/false); }},
    {"irreducible-graph", 5, {}, "", [](Writer& w) { graph(w, /*hasCycles=*/true); }},
};
// clang-format on

} // namespace

Family controlConstructs() { return constructs; }

} // namespace wavecheck::programs
