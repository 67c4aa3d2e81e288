// The memory of a program. A lane writes only to regions of its own, so lanes cannot race.

#include "fuzzers/programs/writer.h"

#include <llvm/Support/SaveAndRestore.h>

#include <bit>

namespace wavecheck::programs {
namespace {

std::string typeOf(llvm::StringRef pointer) { return pointer.rsplit(' ').first.str(); }
std::string nameOf(llvm::StringRef pointer) { return pointer.rsplit(' ').second.str(); }

/// A raw buffer of 32-bit elements, with its range checked.
const char* descriptorFlags(const Target& target) {
  return target.generation >= Generation::Gfx10 ? "u0x31027000" : "u0x27000";
}

} // namespace

std::string Writer::offset(const std::string& pointer, const llvm::Twine& bytes) {
  return typeOf(pointer) + " " + compute(fill("getelementptr {|inbounds} i8, ") + pointer + ", i32 " + bytes);
}

/// A callee is passed what the program's own function has.
std::string Writer::inherited(llvm::StringRef name, const std::string& type, std::string (Writer::*get)()) {
  return once(name, [&] {
    const std::string outer = (caller_->*get)();
    return type == "i32" ? addParameter(type, outer) : type + " " + addParameter(type, nameOf(outer));
  });
}

std::string Writer::laneId() {
  if (caller_ && (unit.kind != Unit::Kind::Kernel || seed_ % 2 == 0))
    return inherited("id", "i32", &Writer::laneId);
  return once("id", [&] {
    if (unit.kind == Unit::Kind::Kernel)
      return compute("call i32 @llvm.amdgcn.workitem.id.x()");
    const std::string low = compute("call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)");
    return unit.target.waveSize == 32 ? low
                                      : compute("call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 " + low + ")");
  });
}

std::string Writer::output() {
  const std::string type = "ptr addrspace(1)";
  if (caller_)
    return inherited("output", type, &Writer::output);
  return once("output", [&] {
    return type + " " + addParameter(type + " noalias align 16" + (takesSgprs ? " inreg" : ""));
  });
}

std::string Writer::input() {
  if (caller_)
    return inherited("input", typeOf(caller_->input()), &Writer::input);
  return once("input", [&] {
    const std::string type = fill("ptr addrspace({1|4})");
    return type + " " + addParameter(type + " noalias align 16" + (takesSgprs ? " inreg" : ""));
  });
}

std::string Writer::makeRegion(llvm::StringRef name) {
  const auto rowIn = [&](const std::string& base, unsigned bytes) {
    return offset(base, compute("mul i32 " + laneId() + ", " + llvm::Twine(bytes)));
  };
  const auto initialised = [&](const std::string& base) {
    let('B', base);
    if (dice().percent(25))
      write("call void @llvm.memset($B, i8 $any(i8), i32 64, i1 false)");
    else
      write("store <16 x i32> $variable(<16 x i32>), $B, align 16");
    return base;
  };
  const auto flat = [&](llvm::StringRef inner) {
    addTrait(inner == "global" ? "flat" : "aperture");
    return "ptr " + compute("addrspacecast " + region(inner) + " to ptr");
  };
  const auto either = [&](const std::string& first, const std::string& second) {
    isUniform() = dice().coin();
    return typeOf(first) + " " + compute("select i1 " + condition() + ", " + first + ", " + second);
  };
  const bool hasFlat = unit.target.has("flat-address-space") && !unit.isGraphics;
  const bool hasLds = unit.kind == Unit::Kind::Kernel;

  if (name == "stack" || (name.ends_with("lds") && !hasLds))
    return initialised("ptr addrspace(5) " +
                       compute(fill("alloca {[16 x i32]|[16 x i32]|[4 x <4 x i32>]|[64 x i8]|"
                                    "[8 x i64]}, align 16, addrspace(5)")));
  if (name == "frame") {
    const unsigned padding = dice().pick({64, 192, 2000, 4032, 4096, 8192, 20000});
    const std::string frame = compute("alloca [" + llvm::Twine(padding + regionBytes) + " x i8], align " +
                                      fill("{16|16|16|64|256}") + ", addrspace(5)");
    return initialised(offset("ptr addrspace(5) " + frame, llvm::Twine(dice().coin() ? padding : 0)));
  }
  if (name.ends_with("lds") || name == "variable") {
    let('A', name == "variable" ? "1" : "3");
    write("@rows = internal addrspace($A) global [$items() x [16 x i32]] " +
          std::string(name == "variable" ? "zeroinitializer" : "poison") + ", align 16");
    const std::string row = rowIn(fill("ptr addrspace($A) @rows"), regionBytes);
    return name == "variable" ? row : initialised(row);
  }
  if (name == "either-stack")
    return either(region("stack"), region("frame"));
  if (name == "flat" && hasFlat)
    return flat(dice().pick({"global", "stack", "lds"}));
  if (name == "either-flat" && hasFlat) {
    const std::string first = flat(dice().pick({"global", "stack"}));
    return either(first, flat(dice().pick({"frame", "lds"})));
  }
  if (name == "resource") {
    const std::string base = offset(output(), llvm::Twine(unit.rowsOffset));
    return "ptr addrspace(8) " + compute("call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(" + base +
                                         ", i16 0, i64 65536, i32 " + descriptorFlags(unit.target) + ")");
  }
  if (name == "fat")
    return rowIn("ptr addrspace(7) " +
                     compute("addrspacecast " + region("resource") + " to ptr addrspace(7)"),
                 rowBytes);
  return offset(rowIn(output(), rowBytes), llvm::Twine(unit.rowsOffset));
}

std::string Writer::region(llvm::StringRef name) {
  name = name.empty() ? someRegion() : name;
  return once(name, [&] { return addTrait(name), makeRegion(name); });
}

std::string Writer::placeIn(const std::string& base, unsigned bytes, unsigned alignment) {
  const unsigned places = (regionBytes - bytes) / alignment + 1;
  if (places == 1 || dice().percent(55))
    return offset(base, llvm::Twine(alignment * dice().below(places)));
  const unsigned bound = std::min(std::bit_floor(places), dice().pick({2U, 4U, 16U}));
  const std::string indexed =
      offset(base, compute("mul i32 " + below(bound) + ", " + llvm::Twine(alignment)));
  return offset(indexed, llvm::Twine(alignment * dice().below(places - bound + 1)));
}

} // namespace wavecheck::programs
