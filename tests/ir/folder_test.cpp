#include "tests/ir/runner.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include <random>

// Holds each operation against LLVM's constant folder, on seeded inputs that favour edge values.

namespace wavecheck {
namespace {

llvm::APInt randomInteger(unsigned width, std::mt19937_64& random) {
  llvm::APInt any = llvm::APInt(128, {random(), random()}).trunc(width);
  llvm::APInt small = llvm::APInt(128, random() % 5 - 2, true).trunc(width);
  switch (random() % 5) {
  case 0: return small;
  case 1: return small + llvm::APInt::getSignedMinValue(width);
  case 2: return llvm::APInt(128, random() % (width + 2)).trunc(width);
  case 3: return any.ashr(random() % width);
  default: return any;
  }
}

llvm::APInt randomFloat(const llvm::fltSemantics& format, std::mt19937_64& random) {
  constexpr std::array edges{0.0,   0.5,   1.0,   1.5,     2.5,    127.5,  128.0,   128.9,
                             129.0, 255.5, 256.0, 32768.0, 0x1p31, 0x1p63, HUGE_VAL};
  if (random() % 2 == 0)
    return randomInteger(llvm::APFloat::getSizeInBits(format), random);
  llvm::APFloat value(edges.at(random() % edges.size()) * (random() % 2 == 0 ? 1 : -1));
  bool inexact = false;
  value.convert(format, llvm::RoundingMode::NearestTiesToEven, &inexact);
  return value.bitcastToAPInt();
}

/// The folder's answer in the runner's spelling, with `nan` for a NaN. Empty if it gives no plain constant.
std::string spell(const llvm::Constant& value) {
  if (llvm::isa<llvm::PoisonValue>(value) && !value.getType()->isStructTy())
    return "poison";
  if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&value))
    return llvm::toString(integer->getValue(), 16, false, false, false);
  if (const auto* number = llvm::dyn_cast<llvm::ConstantFP>(&value))
    return number->isNaN() ? "nan"
                           : llvm::toString(number->getValue().bitcastToAPInt(), 16, false, false, false);
  if (!value.getType()->isStructTy())
    return "";
  const std::string first = spell(*value.getAggregateElement(0U));
  const std::string second = spell(*value.getAggregateElement(1U));
  return first.empty() || second.empty() || first == "nan" ? "" : first + " " + second;
}

bool agrees(const std::string& ours, const std::string& folded, const llvm::Type& type) {
  if (ours == "undefined" || ours == "poison")
    return folded == "poison";
  if (folded == "nan")
    return llvm::APFloat(type.getFltSemantics(), llvm::APInt(type.getPrimitiveSizeInBits(), ours, 16))
        .isNaN();
  return ours == folded;
}

/// `instruction` uses %a, %b and %c of type T, and %n of type i32.
void compareWithFolder(const std::string& type, std::string result, std::string instruction) {
  for (std::string* text : {&result, &instruction})
    for (size_t at = 0; (at = text->find('T', at)) != std::string::npos;)
      text->replace(at, 1, type);
  SCOPED_TRACE(instruction);
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module =
      llvm::parseAssemblyString("define " + result + " @f(" + type + " %a, " + type + " %b, " + type +
                                    " %c, i32 %n) {\n%r = " + instruction + "\nret " + result + " %r\n}",
                                error, context);
  ASSERT_TRUE(module) << error.getMessage().str();
  llvm::Function& function = *module->getFunction("f");
  llvm::Instruction& first = function.front().front();
  std::mt19937_64 random(1);
  unsigned compared = 0;
  for (unsigned round = 0; round < 120; ++round) {
    std::vector<llvm::APInt> arguments;
    for (const llvm::Argument& argument : function.args())
      arguments.push_back(argument.getType()->isIntegerTy()
                              ? randomInteger(argument.getType()->getIntegerBitWidth(), random)
                              : randomFloat(argument.getType()->getFltSemantics(), random));
    std::vector<llvm::Constant*> operands;
    for (llvm::Value* operand : first.operands()) {
      const auto* argument = llvm::dyn_cast<llvm::Argument>(operand);
      operands.push_back(
          argument ? llvm::ConstantExpr::getBitCast(
                         llvm::ConstantInt::get(context, arguments[argument->getArgNo()]), operand->getType())
                   : llvm::cast<llvm::Constant>(operand));
    }
    const llvm::Constant* folded = llvm::ConstantFoldInstOperands(&first, operands, module->getDataLayout());
    if (!folded || spell(*folded).empty())
      continue;
    ++compared;
    const std::set<std::string> ours = behaviours(function, arguments);
    const auto matches = [&](const std::string& one) {
      return agrees(one, spell(*folded), *first.getType());
    };
    ASSERT_TRUE(llvm::any_of(ours, matches))
        << "folded " << spell(*folded) << ", ours " << testing::PrintToString(ours) << " for "
        << llvm::toString(arguments[0], 16, false) << ", " << llvm::toString(arguments[1], 16, false);
  }
  EXPECT_GT(compared, 10U);
}

std::string callOf(const std::string& name, const std::string& arguments, const std::string& result = "T") {
  return "call " + result + " @llvm." + name + "(" + arguments + ")";
}

TEST(ConstantFolder, AgreesOnIntegers) {
  for (const std::string type : {"i2", "i8", "i16", "i32", "i48", "i64", "i128"}) {
    for (const std::string name :
         {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"})
      compareWithFolder(type, "T", name + " T %a, %b");
    for (const std::string name : {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"})
      compareWithFolder(type, "i1", "icmp " + name + " T %a, %b");
    for (const std::string name :
         {"umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat", "ucmp", "scmp"})
      compareWithFolder(type, "T", callOf(name, "T %a, T %b"));
    for (const std::string name : {"uadd", "sadd", "usub", "ssub", "umul", "smul"})
      compareWithFolder(type, "{T, i1}", callOf(name + ".with.overflow", "T %a, T %b", "{T, i1}"));
    for (const std::string name : {"fshl", "fshr"})
      compareWithFolder(type, "T", callOf(name, "T %a, T %b, T %c"));
    for (const std::string name : {"ctpop", "bitreverse"})
      compareWithFolder(type, "T", callOf(name, "T %a"));
    for (const std::string name : {"abs", "ctlz", "cttz"})
      for (const std::string flag : {"true", "false"})
        compareWithFolder(type, "T", callOf(name, "T %a, i1 " + flag));
    compareWithFolder(type, "T", callOf("smul.fix.sat", "T %a, T %b, i32 1"));
    compareWithFolder(type, "i1", "trunc T %a to i1");
    compareWithFolder(type, "i200", "sext T %a to i200");
    compareWithFolder(type, "i200", "zext T %a to i200");
    for (const std::string to : {"half", "bfloat", "float", "double"}) {
      compareWithFolder(type, to, "sitofp T %a to " + to);
      compareWithFolder(type, to, "uitofp T %a to " + to);
    }
  }
  compareWithFolder("i48", "T", callOf("bswap", "T %a"));
  compareWithFolder("i32", "T", callOf("amdgcn.perm", "T %a, T %b, T %c"));
}

TEST(ConstantFolder, AgreesOnFloats) {
  for (const std::string type : {"half", "bfloat", "float", "double"}) {
    for (const std::string name : {"fadd", "fsub", "fmul", "fdiv", "frem"})
      compareWithFolder(type, "T", name + " T %a, %b");
    compareWithFolder(type, "T", "fneg T %a");
    for (const std::string name :
         {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"})
      compareWithFolder(type, "i1", "fcmp " + name + " T %a, %b");
    for (const std::string name :
         {"fabs", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "canonicalize"})
      if (type != "bfloat") // The folder leaves these alone.
        compareWithFolder(type, "T", callOf(name, "T %a"));
    for (const std::string name :
         {"copysign", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"})
      compareWithFolder(type, "T", callOf(name, "T %a, T %b"));
    for (const std::string name : {"fma", "fmuladd"})
      compareWithFolder(type, "T", callOf(name, "T %a, T %b, T %c"));
    compareWithFolder(type, "T", callOf("ldexp", "T %a, i32 %n"));
    compareWithFolder(type, "{T, i32}", callOf("frexp", "T %a", "{T, i32}"));
    for (const std::string mask : {"1", "6", "152", "609"})
      compareWithFolder(type, "i1", callOf("is.fpclass", "T %a, i32 " + mask, "i1"));
    for (const std::string to : {"i1", "i8", "i16", "i32", "i64", "i128"})
      for (const std::string name : {"fptosi", "fptoui"}) {
        compareWithFolder(type, to, (name + " T %a to ").append(to));
        compareWithFolder(type, to, callOf(name + ".sat", "T %a", to));
      }
    if (type != "double") {
      compareWithFolder(type, "double", "fpext T %a to double");
      compareWithFolder("double", type, "fptrunc T %a to " + type);
    }
  }
}

TEST(ConstantFolder, AgreesOnLibraryAndAmdgcnFunctions) {
  for (const std::string name : {"sqrt", "exp", "exp2", "exp10", "log", "log2", "log10", "amdgcn.fract"})
    compareWithFolder("float", "T", callOf(name, "T %a"));
  compareWithFolder("float", "T", callOf("pow", "T %a, T %b"));
  compareWithFolder("float", "T", callOf("amdgcn.fmul.legacy", "T %a, T %b"));
}

} // namespace
} // namespace wavecheck
