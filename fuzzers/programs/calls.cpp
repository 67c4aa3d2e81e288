// Calls. The block of a call's statement is the body of its callee.

#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck::programs {
namespace {

using Preparation = void (*)(Writer& caller, Writer& callee);

/// Leaves the callee's result in $R and its type in $T.
void writeCall(Writer& w, Preparation prepare, const char* marker = "") {
  w.makesCalls = true;
  Writer callee(w.unit, &w, w.dice().below(UINT32_MAX));
  prepare(w, callee);
  callee.writeBody(w.nextBlock());
  const std::string name = w.fill("@callee");
  callee.finish(name);
  const std::string rest = name + "(" + llvm::join(callee.arguments, ", ") + ")";
  w.let('T', callee.resultType);
  if (callee.resultPointer.empty()) {
    w.let('R', w.compute(marker + ("call " + callee.convention) + " " + callee.resultType + " " + rest));
    return;
  }
  w.write("call " + callee.convention + " void " + rest);
  w.let('R', w.compute(w.fill("load $T, $P, align 4")));
}

template <Preparation Prepare>
void call(Writer& w) {
  writeCall(w, Prepare);
  w.write("$keep($T, $R)");
}

std::string nameIn(llvm::StringRef pointer) { return pointer.rsplit(' ').second.str(); }

void plainly(Writer& /*caller*/, Writer& /*callee*/) {}

void inSgprs(Writer& caller, Writer& callee) {
  callee.takesSgprs = true;
  const std::string type = caller.fill("{i32|i64|<4 x i32>|<8 x i32>|<16 x i32>}");
  callee.keep(type, callee.addParameter(type + " inreg", caller.uniform(type)));
}

/// The first arguments fill the registers.
void onStack(Writer& caller, Writer& callee) {
  for (const char* filler : {"<16 x i32>", "<{13..16} x i32>"})
    callee.addParameter(caller.fill(filler), "poison");
  for (unsigned count = caller.dice().between(1, 4); count > 0; --count) {
    const std::string type = caller.fill("{i8|i16|i32|i32|i64|<2 x i16>|<3 x i32>}");
    callee.keep(type, callee.addParameter(type, caller.variable(type)));
  }
}

/// The callee reads and writes the caller's memory, or its own copy of that.
void useMemory(Writer& callee, const std::string& pointer) {
  callee.let('B', pointer);
  callee.write("%seen = load i32, $offset($B, {0|4|28|60}), align 4; $keep(i32, %seen)");
  callee.write("store i32 $any(i32), $offset($B, {0|4|28|60}), align 4");
  callee.once("stack", [&] { return pointer; });
}

void byValue(Writer& caller, Writer& callee) {
  useMemory(callee, "ptr addrspace(5) " + callee.addParameter("ptr addrspace(5) byval([16 x i32]) align 16",
                                                              nameIn(caller.region("stack"))));
}

void byPointer(Writer& caller, Writer& callee) {
  useMemory(callee,
            "ptr addrspace(5) " +
                callee.addParameter("ptr addrspace(5)", nameIn(caller.region(caller.fill("{stack|frame}")))));
}

void intoMemory(Writer& caller, Writer& callee) {
  caller.write("$P = $array(16)");
  callee.resultPointer =
      "ptr addrspace(5) " +
      callee.addParameter("ptr addrspace(5) sret(" + callee.resultType + ")", nameIn(caller.fill("$P")));
}

/// More than the registers for results hold.
void withLongResult(Writer& caller, Writer& callee) { callee.resultType = caller.fill("<{16|32|33} x i32>"); }

template <Preparation Prepare>
void tailCall(Writer& w) {
  if (!w.resultPointer.empty())
    return;
  w.write("br i1 $condition(), label %leave, label %stay; leave:");
  const bool settled = std::exchange(w.control.settled, false);
  writeCall(
      w,
      [](Writer& caller, Writer& callee) {
        callee.resultType = caller.resultType;
        callee.convention = caller.convention;
        Prepare(caller, callee);
      },
      "tail ");
  w.control.settled = settled;
  w.write("ret $T $R; stay:");
}

// clang-format off
constexpr Construct constructs[] = {
    {"call", 10, {}, "", call<plainly>},
    {"call-inreg", 5, {}, "", call<inSgprs>},
    {"call-stack", 5, {}, "", call<onStack>},
    {"call-byval", 4, {InCompute}, "", call<byValue>},
    {"call-pointer", 4, {}, "", call<byPointer>},
    {"call-sret", 3, {}, "", call<intoMemory>},
    {"call-long-result", 1, {}, "", call<withLongResult>},
    {"tail-call", 6, {InCallable | MayReturn}, "", tailCall<plainly>},
    {"tail-call-stack", 4, {InCallable | MayReturn}, "", tailCall<onStack>},
    {"tail-call-inreg", 2, {InCallable | MayReturn}, "", tailCall<inSgprs>},
    // Unlike a callee that is seen, these change every register that they may.
    {"external-call", 5, {InCompute}, R"(
      $T = {i32|i64|<4 x i32>}; $calls()
      declare {hidden|} $T @external(i32, $T) nounwind
      %r = call $T @external(i32 $any(i32), $T $any($T)); $keep($T, %r))"},
    {"indirect-call", 3, {InCompute}, R"(
      declare hidden i32 @first(i32) nounwind; declare i32 @second(i32) nounwind; $calls()
      %callee = select i1 $variable(i1), ptr @first, ptr @second
      %r = call i32 %callee(i32 $any(i32)); $keep(i32, %r))"},
};
// clang-format on

} // namespace

Family callConstructs() { return constructs; }

} // namespace wavecheck::programs
