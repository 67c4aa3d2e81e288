// Exports, image instructions and buffer instructions that convert formats. See fixed_function.h.

#include "semantics/isa/families.h"
#include "semantics/isa/memory.h"
#include "semantics/state/fixed_function.h"
#include "semantics/state/integer_formulas.h"
#include "semantics/state/typed_buffer.h"
#include "support/errors.h"

#include <llvm/ADT/SmallVectorExtras.h>

#include <llvm/ADT/StringRef.h>

namespace wavecheck {
namespace {

UnitRequest requestOf(const Wave& wave, std::string_view operation) {
  return {wave.effects(), wave.guard() & wave.active(), operation};
}

uint32_t flagOf(const Instruction& instruction, std::string_view name) {
  return instruction.modifier(name) ? 1 : 0;
}

uint32_t exportTarget(const Wave& wave, llvm::StringRef name) {
  constexpr std::pair<llvm::StringLiteral, uint32_t> firstNumbers[] = {{"mrtz", 8},   {"mrt", 0},
                                                                       {"null", 9},   {"pos", 12},
                                                                       {"prim", 20},  {"dual_src_blend", 21},
                                                                       {"param", 32}, {"invalid_target_", 0}};
  for (const auto& [prefix, first] : firstNumbers)
    if (uint32_t number = 0; name.consume_front(prefix) && (name.empty() || !name.getAsInteger(10, number)))
      return first + number;
  wave.malformed("there is no such export target");
}

void exportValues(Wave& wave, const Instruction& instruction) {
  allowModifiers(instruction, {"done", "compr", "vm", "row_en"});
  expectOperands(wave, instruction, 5);
  UnitRequest request = requestOf(wave, "export")
                            .with(exportTarget(wave, instruction.operands[0].name))
                            .madeOnce(Rigour::Counted);
  if (instruction.modifier("row_en"))
    request.with(wave.m0());
  for (unsigned channel = 0; channel < 4; ++channel)
    if (const Operand& source = instruction.operands[1 + channel]; source.name != "off")
      request.write(channel, wave.read(source));
  const uint32_t flags =
      flagOf(instruction, "done") | flagOf(instruction, "vm") << 1 | flagOf(instruction, "compr") << 2;
  request.write(statusChannel, wave.graph().constant(32, flags));
}

/// How the channels lie in the data registers.
struct DataRegisters {
  Register first;
  unsigned width = 32;
  bool packed = false;

  DataRegisters(const Wave& wave, const Operand& operand, bool d16)
      : first(wave.registerOf(operand)), width(d16 ? 16 : 32),
        packed(d16 && !wave.target().has("unpacked-d16-vmem")) {}

  size_t wordsFor(size_t channels) const { return packed ? (channels + 1) / 2 : channels; }

  /// From GFX9, a last 16-bit channel of a buffer leaves the high half of its register (RDNA 3 16.16).
  template <class Request>
  void fillFromBuffer(Wave& wave, const Request& request, llvm::ArrayRef<unsigned> channels,
                      Term status = {}) const {
    const auto values =
        llvm::map_to_vector(channels, [&](unsigned each) { return request.read(each, width); });
    if (status || !packed || values.size() % 2 == 0 || wave.generation() < gfx9 ||
        wordsFor(values.size()) > first.count)
      return fill(wave, values, status);
    if (values.size() > 1)
      fill(wave, llvm::ArrayRef(values).drop_back(), {});
    loadHalf(wave, {first.file, first.index + unsigned(values.size() / 2), 1, RegisterHalf::Low},
             values.back());
  }

  void fill(Wave& wave, const UnitRequest& request, llvm::ArrayRef<unsigned> channels,
            bool withStatus) const {
    fill(wave, llvm::map_to_vector(channels, [&](unsigned channel) { return request.read(channel, width); }),
         withStatus ? request.read(statusChannel, 32) : Term());
  }

  void fill(Wave& wave, llvm::ArrayRef<Term> values, Term status) const {
    std::vector<Term> parts;
    for (const Term value : values)
      parts.push_back(zext(value, packed ? 16 : 32));
    if (packed && parts.size() % 2 == 1)
      parts.push_back(wave.graph().junk(16, Scope::Lane));
    if (parts.size() + bool(status) == 0 || wordsFor(values.size()) + bool(status) > first.count)
      throw Unsupported("image or format load whose registers do not match its channels");
    // Only a failure is written, so the code must clear the register first.
    if (status)
      parts.push_back(status |
                      wave.read(Register{first.file, first.index + unsigned(wordsFor(values.size()))}));
    Term value = join(parts);
    wave.write({first.file, first.index, value.width() / 32}, value);
  }

  template <class Request>
  void send(const Wave& wave, const Request& request, llvm::ArrayRef<unsigned> channels) const {
    if (wordsFor(channels.size()) > first.count)
      throw Unsupported("image or format store whose registers do not match its channels");
    Term data = wave.read(first);
    for (const auto [channel, index] :
         llvm::enumerate(valuesStored(wave.effects(), channels, wave.generation())))
      request.write(channel, index ? extract(data, *index * (packed ? 16 : 32), width)
                                   : wave.graph().constant(width, 0));
  }
};

Meaning formatAccess(bool stores, bool d16, unsigned channelCount) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowMemoryModifiers(instruction, {"offset", "offen", "idxen", stores ? "offset" : "tfe"});
    expectOperands(wave, instruction, 4);
    const BufferAccess access = bufferOperands(wave, instruction);
    UnitRequest request =
        requestOf(wave, "format").with(access.descriptor).with(access.offset).with(access.scalarOffset);
    if (access.index)
      request.with(access.index);
    const DataRegisters data(wave, instruction.operands[0], d16);
    const std::vector<unsigned> channels = channelsOf((1U << channelCount) - 1, false);
    if (stores)
      data.send(wave, request, channels);
    else
      data.fillFromBuffer(wave, request, channels,
                          instruction.modifier("tfe") ? statusOf(wave.effects(), access) : Term());
  };
}

Meaning typedAccess(bool stores, bool d16, unsigned channelCount) {
  return [=](Wave& wave, const Instruction& instruction) {
    allowMemoryModifiers(instruction, {"offset", "offen", "idxen", "format"});
    expectOperands(wave, instruction, 4);
    const Modifier* format = instruction.modifier("format");
    const TypedAccess access(wave.effects(), bufferOperands(wave, instruction),
                             bufferFormatNamed(format ? format->text : "", unsigned(wave.generation())));
    const DataRegisters data(wave, instruction.operands[0], d16);
    const std::vector<unsigned> channels = channelsOf((1U << channelCount) - 1, false);
    if (stores)
      data.send(wave, access, channels);
    else
      data.fillFromBuffer(wave, access, channels);
  };
}

uint32_t kindOf(const Wave& wave, const Instruction& instruction) {
  if (wave.generation() < gfx10)
    return flagOf(instruction, "da");
  const Modifier* dim = instruction.modifier("dim");
  llvm::StringRef name = dim ? llvm::StringRef(dim->text) : "";
  name.consume_front("SQ_RSRC_IMG_");
  for (size_t index = 0; index < imageKinds().size(); ++index)
    if (imageKinds()[index].dimModifier == std::string_view(name))
      return index;
  wave.malformed("expected a valid dim");
}

/// The address, with zeros for the halves that 16-bit parts leave unused.
Term imageAddress(Wave& wave, const Instruction& instruction, const std::string& name, Term image,
                  bool inEveryLane = false) {
  const Operand& operand = instruction.operands[1];
  std::vector<Term> parts;
  for (const Register& reg :
       operand.kind == Operand::Kind::List ? operand.registers : std::vector{wave.registerOf(operand)})
    parts.push_back(inEveryLane ? wave.get(reg) : wave.read(reg));
  Term address = join(parts);
  const bool a16 = instruction.modifier("a16");
  const bool g16 = instruction.mnemonic.ends_with("_g16");
  if (!a16 && !g16)
    return withOneNaN(name, address);
  if (wave.generation() < gfx10)
    return address & addressMaskByDescriptor(name, address.width() / 32, image);
  std::vector<Term> masks;
  for (const uint32_t mask : addressMasks(name, imageKinds()[kindOf(wave, instruction)], a16, g16))
    masks.push_back(wave.graph().constant(32, mask));
  if (32 * masks.size() != address.width())
    throw Unsupported("image address with padding");
  return address & join(masks);
}

/// `data, address, image [, sampler]`.
UnitRequest imageRequest(Wave& wave, const Instruction& instruction, const std::string& name,
                         std::optional<unsigned> sample = {}) {
  allowMemoryModifiers(instruction, {"dmask", "dim", "da", "unorm", "a16", "d16", "tfe", "lwe"});
  const bool samples = name.starts_with("sample") || name.starts_with("gather") || name == "get_lod";
  expectOperands(wave, instruction, samples ? 4 : 3);
  Term image = wave.read(wave.registerOf(instruction.operands[2]));
  if (image.width() < 128)
    wave.malformed("an image's descriptor has at least four registers");
  UnitRequest request =
      requestOf(wave, name).with(kindOf(wave, instruction)).with(flagOf(instruction, "lwe"));
  Term address = imageAddress(wave, instruction, name, image);
  if (sample)
    address =
        laterSample(address, imageKinds()[kindOf(wave, instruction)], instruction.modifier("a16"), *sample);
  request.with(flagOf(instruction, "a16")).with(address).with(image);
  if (const Launch& launch = wave.launch(); launch.comparesCommands && takesGradientsFromQuad(name)) {
    const Term present = launch.hasHelperLanes ? laneBit(wholeQuads(launch.exec)) : launch.active();
    wave.effects().command(
        {WaveCommand::Kind::Gradients, wave.guard() & present & laneBit(wholeQuads(wave.exec())), name,
         imageAddress(wave, instruction, name, image, /*inEveryLane=*/true), wave.guard() & wave.active()});
  }
  if (samples)
    request.with(wave.read(wave.registerOf(instruction.operands[3]))).with(flagOf(instruction, "unorm"));
  return request;
}

void refuseModifier(const Instruction& instruction, const std::string& name) {
  if (instruction.modifier(name))
    throw Unsupported("modifier " + name + " on " + instruction.mnemonic);
}

/// A sample with no result is compared as a write of its channel mask, by the lanes that are no helpers.
void touchImage(const Wave& wave, const Instruction& instruction, const std::string& name) {
  Wave pixels = wave;
  pixels.setGuard(wave.guard() & wave.launch().active());
  imageRequest(pixels, instruction, name)
      .write(statusChannel, wave.graph().constant(32, numberOf(wave, instruction, "dmask")));
}

Meaning imageAccess(const std::string& name, bool stores) {
  return [=](Wave& wave, const Instruction& instruction) {
    if (stores)
      refuseModifier(instruction, "tfe");
    if (name.starts_with("sample") && !instruction.operands.empty() && instruction.operands[0].name == "off")
      return touchImage(wave, instruction, name);
    const UnitRequest request = imageRequest(wave, instruction, name);
    const DataRegisters data(wave, instruction.operands[0], flagOf(instruction, "d16") != 0);
    const std::vector<unsigned> channels =
        channelsOf(numberOf(wave, instruction, "dmask"), name.starts_with("gather"));
    if (stores)
      data.send(wave, request, channels);
    else
      data.fill(wave, request, channels, instruction.modifier("tfe") || instruction.modifier("lwe"));
  };
}

void loadSamples(Wave& wave, const Instruction& instruction) {
  expectOperands(wave, instruction, 3);
  const DataRegisters data(wave, instruction.operands[0], flagOf(instruction, "d16") != 0);
  const unsigned channel = onlyChannelOf(numberOf(wave, instruction, "dmask"), wave.effects());
  std::array<Term, samplesPerLoad> values;
  for (unsigned sample = 0; sample < samplesPerLoad; ++sample)
    values[sample] = imageRequest(wave, instruction, "load", sample).read(channel, data.width);
  const bool hasStatus = instruction.modifier("tfe") || instruction.modifier("lwe");
  data.fill(wave, values,
            hasStatus ? imageRequest(wave, instruction, "load", 0).read(statusChannel + 1, 32) : Term());
}

Meaning imageAtomic(const std::string& name) {
  return [=](Wave& wave, const Instruction& instruction) {
    refuseModifier(instruction, "tfe");
    refuseModifier(instruction, "d16");
    UnitRequest request = imageRequest(wave, instruction, name);
    const DataRegisters data(wave, instruction.operands[0], false);
    if (data.first.count > 4 || numberOf(wave, instruction, "dmask") != (1 << data.first.count) - 1)
      throw Unsupported("image atomic whose registers do not match its channels");
    const unsigned words = std::max(1U, data.first.count / (name == "atomic_cmpswap" ? 2 : 1));
    const Term old = request.with(wave.read(data.first)).exchange(words);
    if (returnsOldValue(instruction))
      wave.write({data.first.file, data.first.index, words}, old);
  };
}

void addFormatAccesses(InstructionTable& table) {
  const std::string channelNames = "xyzw";
  for (const bool stores : {false, true})
    for (unsigned count = 1; count <= 4; ++count) {
      const std::string prefix = stores ? "buffer_store_" : "buffer_load_";
      const auto spell = [&](const char* middle) { return prefix + middle + channelNames.substr(0, count); };
      table.add(spell("format_"), formatAccess(stores, false, count));
      table.add(spell("format_d16_"), formatAccess(stores, true, count))
          .since(gfx8)
          .renamed(gfx11, spell("d16_format_"));
      table.add("t" + spell("format_"), typedAccess(stores, false, count));
      table.add("t" + spell("format_d16_"), typedAccess(stores, true, count))
          .since(gfx8)
          .renamed(gfx11, "t" + spell("d16_format_"));
    }
}

} // namespace

void addGraphicsInstructions(InstructionTable& table) {
  table.beginFamily("Exports, images and formats (operands only)");
  table.add("exp", exportValues).renamed(gfx12, "export");
  addFormatAccesses(table);
  for (const std::string& name : imageReads()) {
    // On GFX10, the channel mask of this one chooses among samples.
    if (name == "msaa_load_x") {
      table.add("image_msaa_load", imageAccess(name, false)).only(gfx10, gfx10);
      continue;
    }
    Definition& definition = table.add("image_" + name, imageAccess(name, false));
    if (name.starts_with("sample") && name.find('d') != std::string::npos)
      definition.also("image_" + name + "_g16").since(gfx10);
  }
  table.add("image_msaa_load", loadSamples).since(gfx11);
  for (const std::string& name : imageWrites())
    table.add("image_" + name, imageAccess(name, true));
  const std::map<std::string, std::string> gfx12Names = {
      {"atomic_add", "add_uint"},  {"atomic_sub", "sub_uint"}, {"atomic_smin", "min_int"},
      {"atomic_umin", "min_uint"}, {"atomic_smax", "max_int"}, {"atomic_umax", "max_uint"},
      {"atomic_inc", "inc_uint"},  {"atomic_dec", "dec_uint"}, {"atomic_fmin", "min_flt"},
      {"atomic_fmax", "max_flt"}};
  for (const std::string& name : imageAtomics()) {
    Definition& definition = table.add("image_" + name, imageAtomic(name));
    if (const auto later = gfx12Names.find(name); later != gfx12Names.end())
      definition.renamed(gfx12, "image_atomic_" + later->second);
    else if (name.find("add_") != std::string::npos)
      definition.since(gfx12);
  }
}

} // namespace wavecheck
