#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck::programs {
namespace {

using Kind = Unit::Kind;

constexpr unsigned deepestNesting = 4;

constexpr const char* variableTypes[] = {"i32",       "i32",       "i32",      "i32", "i32",
                                         "i64",       "i64",       "i16",      "i1",  "<2 x i16>",
                                         "<2 x i32>", "<3 x i32>", "<4 x i32>"};

const char* conventionOf(Kind kind) {
  switch (kind) {
  case Kind::Kernel: return "amdgpu_kernel";
  case Kind::ComputeShader: return "amdgpu_cs";
  case Kind::VertexShader: return "amdgpu_vs";
  case Kind::PixelShader: return "amdgpu_ps";
  case Kind::Function: break;
  }
  return "";
}

} // namespace

Writer::Writer(Unit& unit, Writer* caller, uint32_t seed)
    : unit(unit), caller_(caller), seed_(seed), whole_{.dice = Dice(seed), .number = unit.names++} {
  mayReturn_ = dice().percent(35);
  uniformPercent_ = dice().pick({10, 25, 25, 50, 80});
  vgprBudget = dice().pick({12, 16, 24, 32, 32, 40, 48});
  sgprBudget = dice().pick({32, 40, 48, 64, 102});
  convention = isEntry() ? conventionOf(unit.kind) : unit.isGraphics ? "amdgpu_gfx" : fill("{||||fastcc}");
  resultType = fill(isEntry() ? "i32" : "{i32|i32|i32|i64|<2 x i32>|<4 x i32>}");
  takesSgprs = !caller && unit.kind != Kind::Kernel;

  control.wholeGroup = !mayReturn_ && unit.kind == Kind::Kernel;
  if (caller) {
    control.wholeGroup &= caller->control.wholeGroup && caller->control.together;
    control.settled = caller->control.settled;
    control.inLoop = caller->control.inLoop;
    control.depth = caller->control.depth + 1;
  }

  variables_ = {{"i32"}, {"i32", /*isUniform=*/true}};
  for (unsigned count = dice().pick({1, 2, 3, 4, 8}); count > 0; --count)
    variables_.push_back({dice().among(variableTypes), dice().percent(25)});
  for (unsigned count = dice().between(1, 3); count > 0; --count)
    regions_.emplace_back(dice().pick({"global", "global", "stack", "stack", "frame", "lds", "lds",
                                       "more-lds", "variable", "flat", "either-stack", "either-flat"}));
}

bool Writer::fits(const Construct& construct) const {
  const auto isReachable = [&](const Control::Exit& exit) { return control.together || !exit.together; };
  const bool inShader = isEntry() && unit.kind != Kind::Kernel;
  const unsigned place =
      (control.settled ? Settled : 0) |
      (control.wholeGroup && control.together && control.settled ? WholeGroup : 0) |
      (unit.kind == Kind::Kernel ? InKernel : 0) | (inShader ? InShader : 0) |
      (inShader && unit.kind == Kind::PixelShader ? InPixelShader : 0) | (isEntry() ? 0 : InCallable) |
      (unit.isGraphics ? 0 : InCompute) | (control.inLoop ? 0 : OutsideLoops) |
      (llvm::any_of(control.exits, isReachable) ? MayJump : 0) | (mayReturn_ ? MayReturn : 0);
  const Needs& needs = construct.needs;
  return (needs.place & ~place) == 0 && (!needs.feature || unit.target.has(needs.feature)) &&
         (!needs.without || !unit.target.has(needs.without));
}

const Construct* Writer::choose() {
  const Construct* chosen = nullptr;
  uint64_t total = 0;
  for (const auto& [index, family] : llvm::enumerate(families()))
    for (const Construct& construct : family)
      if (const unsigned weight = unit.weightOf(construct, index); weight > 0 && fits(construct)) {
        total += weight;
        chosen = unit.growth.below(total) < weight ? &construct : chosen;
      }
  return chosen;
}

void Writer::writeSteps(Block& block) {
  for (Step& step : block) {
    step.construct = step.construct ? step.construct : choose();
    if (!step.construct || !fits(*step.construct)) {
      step.construct = nullptr;
      continue;
    }
    Statement statement{.step = &step, .dice = Dice(step.seed), .number = unit.names++};
    statement.isUniform = statement.dice.percent(uniformPercent_);
    const llvm::SaveAndRestore within(current_, &statement);
    step.construct->write ? step.construct->write(*this) : write(step.construct->text);
    step.blocks.resize(statement.blocksWritten);
  }
  std::erase_if(block, [](const Step& step) { return !step.construct; });
}

Block& Writer::nextBlock() {
  std::vector<Block>& blocks = current_->step->blocks;
  if (blocks.size() == current_->blocksWritten) {
    const unsigned wanted = control.depth < deepestNesting ? unit.growth.pick({1, 1, 1, 2, 2, 3}) : 0;
    for (Step& step : blocks.emplace_back(std::min(wanted, unit.spareSteps))) {
      step.seed = unit.growth.below(UINT32_MAX);
      --unit.spareSteps;
    }
  }
  return blocks[current_->blocksWritten++];
}

void Writer::writeInline() {
  Block& block = nextBlock();
  const llvm::SaveAndRestore deeper(control.depth, control.depth + 1);
  writeSteps(block);
}

void Writer::writeBranch(llvm::ArrayRef<std::string> exits) {
  const llvm::SaveAndRestore inside(control);
  control.together &= isUniform();
  for (const std::string& label : exits)
    control.exits.push_back({label, control.together});
  writeInline();
}

void Writer::writeJump(const std::string& otherwise, llvm::function_ref<void()> taken) {
  const Control::Exit exit = *dice().weighted(
      control.exits, [&](const Control::Exit& each) { return control.together || !each.together; });
  isUniform() |= exit.together;
  write("br i1 $condition(), label %taken, label " + otherwise + "; taken:");
  taken();
  write("br label " + exit.label);
}

void Writer::writeReturn() {
  std::string result;
  for (size_t index = 0; index < variables_.size(); ++index)
    if (variables_[index].isWritten || index == 0) {
      let('R', resultType);
      let('V', convert(load(index), variables_[index].type, resultType));
      let('S', result);
      result = index == 0 ? fill("$V") : compute(fill("{add|xor} $R $S, $V"));
    }
  let('S', result);
  if (!resultPointer.empty())
    write("store $R $S, " + resultPointer + ", align 4; ret void");
  else if (!isEntry())
    write("ret $R $S");
  else if (unit.kind == Kind::PixelShader)
    write("ret float " + compute("bitcast i32 " + result + " to float"));
  else
    write("store i32 $S, " + offset(region("global"), llvm::Twine(regionBytes)) + ", align 4; ret void");
}

void Writer::writeBody(Block& body) {
  writeSteps(body);
  writeReturn();
}

std::string Writer::addParameter(const std::string& typeAndAttributes, const std::string& argument) {
  std::string name = "%P" + std::to_string(unit.names++);
  parameters_.push_back(typeAndAttributes + " " + name);
  arguments.push_back(typeAndAttributes + " " + argument);
  return name;
}

std::string Writer::addSlot(const std::string& type) {
  std::string name = "%Slot" + std::to_string(unit.names++);
  start_ += name + " = alloca " + type + "\n";
  return name;
}

std::string Writer::once(llvm::StringRef name, llvm::function_ref<std::string()> write) {
  if (const auto found = madeOnce_.find(name); found != madeOnce_.end())
    return found->second;
  // Its own dice, so that it does not matter which statement asks first.
  Statement statement{.dice = Dice(seed_ ^ llvm::xxh3_64bits(name)), .number = unit.names++};
  const llvm::SaveAndRestore within(current_, &statement);
  const llvm::SaveAndRestore atStart(out_, &start_);
  std::string made = write();
  return madeOnce_[name] = std::move(made);
}

std::string Writer::attributes() {
  return once("attributes", [&] {
    std::string text = fill(R"(nounwind {||||||||optsize|minsize optsize})");
    if (!isEntry())
      text += fill(R"( {||||"frame-pointer"="all"|"stackrealign"})");
    for (const llvm::StringRef attribute : llvm::split(text, ' '))
      addTrait(attribute);
    // A call needs the registers that the convention names.
    constexpr unsigned vgprsOfCalls = 32, sgprsOfCalls = 48;
    const bool isLeafEntry = isEntry() && !makesCalls;
    let('V', std::to_string(isLeafEntry ? vgprBudget : std::max(vgprBudget, vgprsOfCalls)));
    let('S', std::to_string(isLeafEntry ? sgprBudget : std::max(sgprBudget, sgprsOfCalls)));
    if (keepsToBudgets)
      text += fill(R"( "amdgpu-num-vgpr"="$V" "amdgpu-num-sgpr"="$S")");
    else
      text += fill(R"( {|||"amdgpu-waves-per-eu"="{1|4|8}"})");
    let('N', std::to_string(unit.groupSize));
    if (isEntry() && unit.kind == Kind::Kernel)
      text += fill(R"( "amdgpu-flat-work-group-size"="$N,$N" !reqd_work_group_size !{i32 $N, i32 1, i32 1})");
    return text;
  });
}

void Writer::finish(const std::string& name) {
  const bool isVoid = !resultPointer.empty() || (isEntry() && unit.kind != Kind::PixelShader);
  const std::string result = isVoid ? "void" : isEntry() ? "float" : resultType;
  const std::string linkage = caller_ ? fill("{internal|internal|hidden|}") : "";
  const std::string rest = (caller_ ? "noinline convergent " : "") + attributes();
  unit.globals += "define " + linkage + " " + convention + " " + result + " " + name + "(" +
                  llvm::join(parameters_, ", ") + ") " + rest + " {\n" + start_ + body_ + "}\n";
}

} // namespace wavecheck::programs
