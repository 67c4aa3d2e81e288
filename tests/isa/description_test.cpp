#include "semantics/isa/description.h"

#include "semantics/isa/blocks.h"
#include "semantics/isa/wave.h"
#include "support/errors.h"
#include "support/files.h"
#include "tests/isa/llvm_instructions.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <set>

namespace wavecheck {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::IsEmpty;

/// Such as `reads VGPR3`, `writes SCC`, `loads` or `VOP3`. Both sides are put in these terms.
using Facts = std::set<std::string>;

/// The bits of TSFlags, from SIDefines.h, which LLVM does not install.
constexpr std::pair<unsigned, const char*> llvmFlags[] = {
    {0, "SALU"},          {1, "VALU"},   {10, "VOP3"},   {12, "VOP3"},   {13, "interpolates"}, {14, "SDWA"},
    {15, "DPP"},          {16, "TRANS"}, {17, "BUFFER"}, {18, "BUFFER"}, {19, "SMEM"},         {20, "IMAGE"},
    {21, "IMAGE"},        {22, "IMAGE"}, {23, "EXPORT"}, {24, "FLAT"},   {25, "DS"},           {28, "LDSDIR"},
    {29, "interpolates"}, {54, "MFMA"},  {55, "DOT"},    {59, "WMMA"},   {63, "WMMA"}};

void addLlvmRegister(Facts& facts, const std::string& verb, StringRef name) {
  for (StringRef special : {"VCC", "EXEC", "M0", "SCC", "MODE", "FLAT_SCR"})
    if (name.starts_with(special))
      facts.insert(verb + special.str());
  for (StringRef part : llvm::split(name, '_'))
    if (part.substr(1).starts_with("GPR") && part.size() > 4)
      facts.insert(verb + part.str());
}

Facts llvmFacts(const LlvmInstructions& llvm, const llvm::MCInst& instruction) {
  const llvm::MCInstrDesc& descriptor = llvm.descriptorOf(instruction);
  Facts facts;
  for (auto [index, operand] : llvm::enumerate(instruction))
    if (operand.isReg())
      addLlvmRegister(facts, index < descriptor.getNumDefs() ? "writes " : "reads ",
                      llvm.nameOf(operand.getReg()));
  for (llvm::MCPhysReg reg : descriptor.implicit_uses())
    addLlvmRegister(facts, "reads ", llvm.nameOf(reg));
  for (llvm::MCPhysReg reg : descriptor.implicit_defs())
    addLlvmRegister(facts, "writes ", llvm.nameOf(reg));
  for (auto [bit, name] : llvmFlags)
    if (descriptor.TSFlags >> bit & 1)
      facts.insert(name);
  for (auto [holds, name] : {std::pair{descriptor.mayLoad(), "loads"},
                             {descriptor.mayStore(), "stores"},
                             {descriptor.isCall(), "calls"},
                             {descriptor.isBranch() || descriptor.isReturn(), "leaves"},
                             {descriptor.isBarrier(), "never goes on"}})
    if (holds)
      facts.insert(name);
  return facts;
}

void addRegisters(Facts& facts, const std::string& verb, const RegisterUses& uses) {
  static const std::map<RegisterFile, std::string> names = {
      {RegisterFile::Sgpr, "SGPR"},           {RegisterFile::Vgpr, "VGPR"},
      {RegisterFile::Agpr, "AGPR"},           {RegisterFile::Vcc, "VCC"},
      {RegisterFile::Exec, "EXEC"},           {RegisterFile::M0, "M0"},
      {RegisterFile::FlatScratch, "FLAT_SCR"}};
  for (const RegisterUse& use : uses)
    for (unsigned word = use.reg.index; word < use.reg.index + use.reg.count; ++word) {
      const std::string& name = names.at(use.reg.file);
      facts.insert(verb + name + (name.ends_with("GPR") ? std::to_string(word) : ""));
    }
}

Facts ownFacts(const Description& is) {
  using enum ExecutionUnit;
  Facts facts;
  addRegisters(facts, "reads ", is.reads);
  addRegisters(facts, "writes ", is.writes);
  const bool stays =
      is.branching == Branching::None || is.branching == Branching::Call || is.branching == Branching::Trap;
  const std::pair<bool, const char*> claims[] = {
      {is.readsScc, "reads SCC"},
      {is.writesScc, "writes SCC"},
      {is.readsMode, "reads MODE"},
      {is.writesMode, "writes MODE"},
      {is.unit == Salu, "SALU"},
      {is.isVectorAlu(), "VALU"},
      {is.unit == Transcendental, "TRANS"},
      {is.unit == Interpolation, "interpolates"},
      {is.unit == Smem, "SMEM"},
      {is.unit == Buffer, "BUFFER"},
      {is.unit == Image, "IMAGE"},
      {is.hasFlatEncoding(), "FLAT"},
      {is.unit == Lds, "DS"},
      {is.unit == LdsDirect, "LDSDIR"},
      {is.unit == Export, "EXPORT"},
      {is.has(Trait::Mfma), "MFMA"},
      {is.has(Trait::Wmma), "WMMA"},
      {is.has(Trait::Dot), "DOT"},
      {is.isVop3, "VOP3"},
      {is.isSdwa, "SDWA"},
      {is.isDpp, "DPP"},
      {is.memory == MemoryClass::Load || is.memory == MemoryClass::Atomic, "loads"},
      {is.memory == MemoryClass::Store || is.memory == MemoryClass::Atomic || is.toLds, "stores"},
      {is.branching == Branching::Call, "calls"},
      {!stays, "leaves"},
      {llvm::is_contained({Branching::Jump, Branching::SetPc, Branching::EndProgram}, is.branching),
       "never goes on"}};
  for (auto [holds, name] : claims)
    if (holds)
      facts.insert(name);
  return facts;
}

/// The differences that description_differences.txt accounts for.
class KnownDifferences {
public:
  KnownDifferences() {
    for (StringRef line : llvm::split(text_, '\n'))
      if (!line.empty() && !line.starts_with("#"))
        for (StringRef pattern : llvm::split(line.split(": ").second, ' '))
          rows_.emplace_back(glob(line.split(": ").first), glob(pattern));
  }
  bool has(StringRef difference, const Instruction& instruction) const {
    return llvm::any_of(rows_, [&](const auto& row) {
      return row.first.match(difference) &&
             (row.second.match(instruction.mnemonic) || row.second.match(instruction.text));
    });
  }

private:
  static llvm::GlobPattern glob(StringRef text) {
    return llvm::cantFail(llvm::GlobPattern::create(text, 256));
  }

  std::string text_ = readFile(WAVECHECK_SOURCE_DIR "/tests/isa/description_differences.txt");
  std::vector<std::pair<llvm::GlobPattern, llvm::GlobPattern>> rows_;
};

struct Processor {
  const char* name;
  const char* features;
  std::vector<StringRef> families; ///< Of LLVM's opcodes, by their suffixes.
};

std::ostream& operator<<(std::ostream& out, const Processor& processor) { return out << processor.name; }

class AgainstLlvm : public testing::TestWithParam<Processor> {};

TEST_P(AgainstLlvm, EveryInstructionHasTheRegistersUnitAndFlowOfItsDescriptor) {
  const Target target = describeTarget("amdgcn-amd-amdhsa", GetParam().name, GetParam().features);
  const KnownDifferences known;
  LlvmInstructions llvm(GetParam().name, GetParam().features);
  std::map<std::string, std::string> differences;
  const std::map<unsigned, llvm::MCInst> all = llvm.all(GetParam().families);
  for (const auto& [opcode, instance] : all) {
    const std::string text = llvm.textOf(instance);
    const Instruction instruction = readInstruction(text);
    try {
      const Facts ours = ownFacts(describeInstruction(instruction, target));
      const Facts theirs = llvmFacts(llvm, instance);
      for (auto [sign, some, others] : {std::tuple{"+", &ours, &theirs}, {"-", &theirs, &ours}})
        for (const std::string& fact : *some)
          if (!others->contains(fact) && !known.has(sign + fact, instruction))
            differences.emplace(
                sign + StringRef(fact).rtrim("0123456789").str() + ": " + instruction.mnemonic, text);
    } catch (const Unsupported& error) {
      if (!known.has("refused", instruction))
        differences.emplace(error.what(), text);
    }
  }
  EXPECT_GT(all.size(), 1000);
  for (const auto& [difference, text] : differences)
    ADD_FAILURE() << difference << " in" << text;
}

INSTANTIATE_TEST_SUITE_P(
    Description, AgainstLlvm,
    testing::Values(Processor{"gfx600", "", {"_si", "_gfx6"}},
                    Processor{"gfx700", "", {"_si", "_ci", "_gfx7"}},
                    Processor{"gfx803", "", {"_vi", "_gfx8"}}, Processor{"gfx906", "", {"_vi", "_gfx9"}},
                    Processor{"gfx900", "", {"_vi", "_gfx9"}}, Processor{"gfx908", "", {"_vi", "_gfx9"}},
                    Processor{"gfx90a", "", {"_vi", "_gfx9"}}, Processor{"gfx942", "", {"_vi", "_gfx9"}},
                    Processor{"gfx950", "", {"_vi", "_gfx9"}},
                    Processor{"gfx1013", "+wavefrontsize64", {"_gfx10"}},
                    Processor{"gfx1030", "+wavefrontsize32", {"_gfx10"}},
                    Processor{"gfx1100", "+wavefrontsize64,-real-true16", {"_gfx11"}},
                    Processor{"gfx1150", "+wavefrontsize32,+real-true16", {"_gfx11"}},
                    Processor{"gfx1200", "+wavefrontsize32,+real-true16", {"_gfx12"}},
                    Processor{"gfx1250", "+wavefrontsize32,-real-true16", {"_gfx12"}}),
    [](const auto& info) { return info.param.name; });

Description described(const char* text, const char* processor = "gfx900") {
  return describeInstruction(readInstruction(text), describeTarget("amdgcn", processor));
}

/// As in `v1.h` or `vcc`, for those in one role.
std::vector<std::string> inRole(const RegisterUses& uses, OperandRole role) {
  std::vector<std::string> names;
  for (const RegisterUse& use : uses)
    if (use.role == role)
      names.push_back(registerName(use.reg));
  return names;
}

TEST(Description, RefusesWhatNoProcessorHas) {
  for (const char* text : {"v_bogus_op v0, v1", "global_load_bogus v0, v1, off", "s_wait_xcnt 0",
                           "tensor_load_to_lds s[0:3], s[4:11]", "global_store_dword v[0:1]",
                           "v_mov_b32 v0, v1 :: v_mov_b32 v1, v0"})
    EXPECT_THROW(described(text), Unsupported) << text;
}

TEST(Description, FindsTheVccThatTheTextLeavesOut) {
  for (const char* text : {"v_cmp_eq_u32_e32 v0, v1", "v_cmpx_eq_u32 v0, v1", "v_add_co_u32 v0, v1, v2"})
    EXPECT_TRUE(described(text).writesFile(RegisterFile::Vcc)) << text;
  for (const char* text : {"v_cndmask_b32 v0, v1, v2", "v_addc_co_u32 v0, v1, v2", "s_mov_b32 s0, src_vccz"})
    EXPECT_TRUE(described(text).readsFile(RegisterFile::Vcc)) << text;
  EXPECT_TRUE(described("v_add_u32 v0, v1, v2", "gfx803").writesFile(RegisterFile::Vcc));
  EXPECT_FALSE(described("v_add_u32 v0, v1, v2").writesFile(RegisterFile::Vcc));
  EXPECT_FALSE(described("v_cmpx_eq_u32 v0, v1", "gfx1030").writesFile(RegisterFile::Vcc));
}

TEST(Description, TellsAddressesFromData) {
  using enum OperandRole;
  const Description buffer = described("buffer_store_dword v0, v1, s[4:7], s8 offen");
  EXPECT_THAT(inRole(buffer.reads, Data), ElementsAre("v0"));
  EXPECT_THAT(inRole(buffer.reads, Address), ElementsAre("v1", "s8"));
  EXPECT_THAT(inRole(buffer.reads, Descriptor), ElementsAre("s[4:7]"));
  EXPECT_THAT(inRole(described("global_atomic_add v0, v1, v2, s[0:1] glc").reads, Data), ElementsAre("v2"));
  EXPECT_THAT(inRole(described("scratch_store_dword off, v3, s0").reads, Data), ElementsAre("v3"));
  EXPECT_THAT(inRole(described("ds_write2_b32 v0, v1, v2").reads, Data), ElementsAre("v1", "v2"));
  EXPECT_THAT(inRole(described("image_atomic_cmpswap v[0:1], v2, s[0:7] dmask:3 glc").writes, Plain),
              ElementsAre("v0"));
  EXPECT_THAT(described("image_atomic_add v0, v1, s[0:7] dmask:1").writes, IsEmpty());
  EXPECT_THAT(described("global_load_dword v[0:1], off lds").writes, IsEmpty());
}

TEST(Description, KnowsWhereM0FlatScratchAndModeMatter) {
  EXPECT_TRUE(described("ds_read_b32 v0, v1", "gfx803").readsFile(RegisterFile::M0));
  EXPECT_FALSE(described("ds_read_b32 v0, v1").readsFile(RegisterFile::M0));
  EXPECT_TRUE(described("ds_read_b32 v0, v1 gds").readsFile(RegisterFile::M0));
  EXPECT_TRUE(described("flat_load_dword v0, v[0:1]").readsFile(RegisterFile::FlatScratch));
  EXPECT_TRUE(described("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0").writesMode);
  EXPECT_FALSE(described("s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0").writesMode);
}

TEST(Description, CountsOnTheCountersOfItsGeneration) {
  using enum Counter;
  EXPECT_THAT(described("flat_store_dword v[0:1], v2").counters, ElementsAre(Load, Data));
  EXPECT_THAT(described("flat_store_dword v[0:1], v2", "gfx1030").counters, ElementsAre(Store, Data));
  EXPECT_THAT(described("buffer_store_dword v0, off, s[0:3], 0", "gfx600").counters,
              ElementsAre(Load, Export));
  EXPECT_THAT(described("s_load_dword s0, s[0:1], 0").counters, ElementsAre(Data));
  EXPECT_THAT(described("s_load_b32 s0, s[0:1], 0", "gfx1200").counters, ElementsAre(Scalar));
  EXPECT_THAT(described("image_sample v0, v0, s[0:7], s[8:11]", "gfx1200").counters, ElementsAre(Sample));
}

TEST(Description, ReadsAMatrixShape) {
  const MatrixShape shape = opcodeOf("v_mfma_f32_32x32x4_2b_bf16").matrix;
  EXPECT_EQ(std::tuple(shape.m, shape.n, shape.k, shape.input), std::tuple(32U, 32U, 4U, "bf16"));
  EXPECT_EQ(opcodeOf("v_mfma_f32_4x4x4bf16_1k").matrix.input, "bf16_1k");
}

TEST(ControlFlow, FollowsBranchesLongOnesToo) {
  const Assembly assembly = readAssembly("f: s_cbranch_scc1 .Lend\n"
                                         "s_getpc_b64 s[30:31]\n"
                                         ".Lpc: s_add_u32 s30, s30, (.Lend-.Lpc)&4294967295\n"
                                         "s_addc_u32 s31, s31, (.Lend-.Lpc)>>32\n"
                                         "v_nop\n"
                                         "s_mov_b32 s0, 0\n"
                                         "s_setpc_b64 s[30:31]\n"
                                         ".Lend: s_setpc_b64 s[30:31]\n",
                                         "test.s");
  const FunctionBlocks blocks(assembly.functions.at(0));
  EXPECT_THAT(blocks.after(0), ElementsAre(1, 7));
  EXPECT_THAT(blocks.after(6), ElementsAre(7));
  EXPECT_THAT(blocks.before(7), ElementsAre(0, 6));
  EXPECT_THAT(blocks.after(7), IsEmpty());
  EXPECT_FALSE(blocks.returnsAt(6));
  EXPECT_TRUE(blocks.returnsAt(7));
}

} // namespace
} // namespace wavecheck
