#include "codegen/target/release.h"
#include "semantics/ir/operation.h"
#include "semantics/state/fixed_function.h"
#include "semantics/state/typed_buffer.h"
#include "support/errors.h"

#include <algorithm>

// Exports, images and buffer accesses that convert formats. See fixed_function.h.

namespace wavecheck::ir {
namespace {

UnitRequest requestOf(const Operation& op, std::string_view name) {
  return {op.context.effects, op.context.guard, name};
}

/// Target, enabled channels, the values, done and valid mask. The variant is 1 for two packed values, and 2
/// if a row stands in place of the valid mask.
Elements exportValues(const Operation& op) {
  const size_t values = op.variant == 1 ? 2 : 4;
  // What a killed pixel has exported is thrown away, and LLVM may end a wave of them before it exports.
  const Term guard = op.context.mayKill ? op.context.graph.doubt("exports-before-kill", op.context.guard,
                                                                 op.context.guard.like(0))
                                        : op.context.guard;
  UnitRequest request =
      UnitRequest(op.context.effects, guard, "export").with(op.immediate(0) & 63).madeOnce(Rigour::Counted);
  if (op.variant == 2)
    request.with(readFirstLane(op.context.require(op.scalar(3 + values)), ballot(op.context.guard)));
  for (const unsigned channel : channelsOf(op.immediate(1) & 15, false)) {
    const Element value = op.packed(2 + channel * values / 4);
    request.write(channel, value.bits, value.poison);
  }
  const bool validMask = op.context.target.generation < Generation::Gfx11 && op.immediate(3 + values) != 0;
  request.write(statusChannel,
                op.context.graph.constant(32, (op.immediate(2 + values) & 1) | unsigned(validMask) << 1 |
                                                  (op.variant & 1) << 2));
  return {};
}

unsigned channelWidth(const ScalarType& type) {
  if (type.width != 16 && type.width != 32)
    throw Unsupported("image or format data that is not 16 or 32 bits wide");
  return type.width;
}

/// The first `count` results. Those that no channel fills are poison.
Elements readChannels(const Operation& op, const UnitRequest& request, llvm::ArrayRef<unsigned> channels,
                      size_t count) {
  Elements results;
  for (size_t index = 0; index < count; ++index) {
    const unsigned width = channelWidth(op.results[index]);
    results.push_back(index < channels.size() ? op.context.defined(request.read(channels[index], width))
                                              : op.context.poison(width));
  }
  return results;
}

/// The data is the first operand.
template <class Request>
void writeChannels(const Operation& op, const Request& request, llvm::ArrayRef<unsigned> channels) {
  Context& context = op.context;
  const Operand& data = op.operands[0];
  const Element zero = context.defined(context.graph.constant(channelWidth(data.type), 0));
  if (channels.size() > data.elements.size())
    throw Unsupported("image store of more channels than it has data for");
  for (const auto [channel, index] :
       llvm::enumerate(valuesStored(context.effects, channels, context.target.generation))) {
    const Element& value = index ? data.elements[*index] : zero;
    request.write(channel, value.bits, value.poison);
  }
}

/// The first channels, as many as the data has.
std::vector<unsigned> channelsOfData(const Operation& op) {
  return channelsOf((1U << std::min<size_t>(op.operands[0].elements.size(), 4)) - 1, false);
}

/// The policy is the last operand. Loads and stores through these units are not counted.
void refuseVolatile(const Operation& op) {
  if ((op.immediate(op.operands.size() - 1) >> 31 & 1) != 0)
    throw Unsupported("volatile access to an image or through a format");
}

/// From `first` on: descriptor, index if the variant is 1, offset and scalar offset.
UnitRequest formatRequest(const Operation& op, size_t first) {
  refuseVolatile(op);
  const auto operand = [&](size_t index) { return op.context.require(op.packed(first + index)); };
  UnitRequest request =
      requestOf(op, "format").with(operand(0)).with(operand(1 + op.variant)).with(operand(2 + op.variant));
  return op.variant == 1 ? request.with(operand(1)) : request;
}

Elements loadFormat(const Operation& op) {
  return readChannels(op, formatRequest(op, 0), channelsOf(15, false), op.results.size());
}

Elements storeFormat(const Operation& op) {
  writeChannels(op, formatRequest(op, 1), channelsOfData(op));
  return {};
}

/// The same operands, and then the format and the policy.
TypedAccess typedAccess(const Operation& op, size_t first, size_t channels) {
  refuseVolatile(op);
  const auto operand = [&](size_t index) { return op.context.require(op.packed(first + index)); };
  const Generation generation = op.context.target.generation;
  const uint64_t format = op.immediate(first + 3 + op.variant), policy = op.immediate(first + 4 + op.variant);
  if ((policy >> (generation >= Generation::Gfx12 ? 6 : 3) & 1) != 0)
    throw Unsupported("swizzled buffer access");
  if (format > 127 || channels > 4)
    throw Unsupported("typed buffer access with a format or data that no instruction has");
  return {op.context.effects,
          {.generation = unsigned(generation),
           .descriptor = operand(0),
           .index = op.variant == 1 ? operand(1) : Term(),
           .offset = operand(1 + op.variant),
           .scalarOffset = operand(2 + op.variant),
           .guard = op.context.guard},
          unsigned(format)};
}

Elements loadTyped(const Operation& op) {
  const TypedAccess access = typedAccess(op, 0, op.results.size());
  Elements results;
  for (const auto [channel, type] : llvm::enumerate(op.results))
    results.push_back(op.context.defined(access.read(channel, channelWidth(type))));
  return results;
}

Elements storeTyped(const Operation& op) {
  writeChannels(op, typedAccess(op, 1, op.operands[0].elements.size()), channelsOfData(op));
  return {};
}

const std::vector<std::string>& imageNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = imageReads();
    llvm::append_range(all, imageWrites());
    llvm::append_range(all, imageAtomics());
    return all;
  }();
  return names;
}

const std::string& imageNameOf(const Operation& op) { return imageNames()[op.variant / imageKinds().size()]; }
uint64_t failureControl(const Operation& op) { return op.immediate(op.operands.size() - 2); }

/// Packs the parts of an address into words.
Term packAddress(llvm::ArrayRef<Term> parts, llvm::ArrayRef<uint32_t> masks) {
  std::vector<Term> words;
  for (const uint32_t mask : masks) {
    const size_t taken = !parts.empty() && parts.front().width() == 16 && mask == UINT32_MAX ? 2 : 1;
    if (parts.size() < taken || join(parts.take_front(taken)).width() > 32)
      throw Unsupported("image address with an unusual mix of widths");
    words.push_back(zext(join(parts.take_front(taken)), 32));
    parts = parts.drop_front(taken);
  }
  return join(words);
}

/// What GFX9 reads of a 16-bit address. A descriptor that makes it read more than is given is of the wrong
/// kind.
Term asDescribed(Context& context, std::string_view name, Term address, llvm::ArrayRef<uint32_t> masks,
                 Term image) {
  Term used = addressMaskByDescriptor(name, masks.size(), image);
  for (size_t word = 0; word < masks.size(); ++word)
    context.undefinedIf(ne(extract(used, 32 * word, 32) & ~masks[word], 0));
  return address & used;
}

/// From `first` on: the address, the image, any sampler with its unorm flag, the failure control and the
/// policy.
UnitRequest imageRequest(const Operation& op, size_t first, std::optional<unsigned> sample = {}) {
  Context& context = op.context;
  refuseVolatile(op);
  if (!hasChange(context.target, Change::ImageOperandsAreKept))
    throw Unsupported("image operation before release 16");
  std::vector<Term> operands;
  for (size_t index = first; index + 2 < op.operands.size(); ++index)
    operands.push_back(context.require(op.packed(index)));
  const auto image = std::ranges::find_if(operands, [](Term operand) { return operand.width() > 32; });
  const llvm::ArrayRef<Term> address(operands.data(), image - operands.begin());

  const std::string& name = imageNameOf(op);
  const unsigned number = op.variant % imageKinds().size();
  const ImageKind& kind = imageKinds()[number];
  const bool statesKind = context.target.generation >= Generation::Gfx10;
  const bool a16 = address.back().width() == 16;
  // Gradients end where the coordinates, and perhaps a clamp, begin.
  const size_t tail = kind.coordinates + (name.find("_cl") != std::string::npos);
  const bool g16 = address.size() > tail && address.drop_back(tail).back().width() == 16;
  const std::vector<uint32_t> masks = addressMasks(name, kind, a16, g16);
  Term words = packAddress(address, masks);
  if (!a16 && !g16)
    words = withOneNaN(name, words);
  if (sample)
    words = laterSample(words, kind, a16, *sample);

  UnitRequest request = requestOf(op, name)
                            .with(statesKind ? number : unsigned(kind.isArray))
                            .with(failureControl(op) >> 1 & 1)
                            .with(unsigned(a16));
  if (a16 && !statesKind)
    words = asDescribed(context, name, words, masks, *image);
  request.with(words);
  if (context.launch.comparesCommands && takesGradientsFromQuad(name))
    context.effects.command({WaveCommand::Kind::Gradients,
                             context.demoted ? context.guard | context.demoted : context.guard, name, words,
                             context.guard});
  for (Term operand : llvm::make_range(image, operands.end()))
    request.with(operand.width() == 1 ? zext(operand, 32) : operand);
  return request;
}

Elements readImage(const Operation& op) {
  const UnitRequest request = imageRequest(op, 1);
  const bool hasStatus = failureControl(op) != 0;
  Elements results =
      readChannels(op, request, channelsOf(op.immediate(0), imageNameOf(op).starts_with("gather")),
                   op.results.size() - hasStatus);
  if (hasStatus)
    results.push_back(op.context.defined(request.read(statusChannel, 32)));
  return results;
}

/// The variant is that of a plain load.
Elements readSamples(const Operation& op) {
  const bool hasStatus = failureControl(op) != 0;
  if (op.results.size() - hasStatus > samplesPerLoad)
    throw Unsupported("load of over four samples");
  const unsigned channel = onlyChannelOf(op.immediate(0), op.context.effects);
  Elements results;
  for (auto [sample, type] : llvm::enumerate(llvm::drop_end(op.results, hasStatus)))
    results.push_back(op.context.defined(imageRequest(op, 1, sample).read(channel, channelWidth(type))));
  if (hasStatus)
    results.push_back(op.context.defined(imageRequest(op, 1, 0).read(statusChannel + 1, 32)));
  return results;
}

/// A sample that is made for its effect alone is compared as a write of its channel mask.
Elements touchImage(const Operation& op) {
  imageRequest(op, 1).write(statusChannel, op.context.graph.constant(32, op.immediate(0)));
  return {};
}

Elements writeImage(const Operation& op) {
  writeChannels(op, imageRequest(op, 2), channelsOf(op.immediate(1), false));
  return {};
}

Elements updateImage(const Operation& op) {
  const size_t values = imageNameOf(op) == "atomic_cmpswap" ? 2 : 1;
  UnitRequest request = imageRequest(op, values);
  for (size_t index = 0; index < values; ++index)
    request.with(op.context.require(op.packed(index)));
  return op.unpacked(op.context.defined(request.exchange(op.resultWidth() / 32)));
}

void addImages(OperationTable& table) {
  unsigned variant = 0;
  for (std::string name : imageNames()) {
    const Meaning::Whole meaning = name.starts_with("store")    ? writeImage
                                   : name.starts_with("atomic") ? updateImage
                                                                : readImage;
    if (name.starts_with("get_"))
      name.erase(3, 1);
    std::ranges::replace(name, '_', '.');
    for (const ImageKind& kind : imageKinds()) {
      if (name == "load" && kind.name.ends_with("msaa"))
        table.whole("llvm.amdgcn.image.msaa.load." + std::string(kind.name), readSamples, variant);
      if (name.starts_with("sample") && !kind.name.ends_with("msaa"))
        table.whole("llvm.amdgcn.image." + name + "." + std::string(kind.name) + ".nortn", touchImage,
                    variant);
      if (name == "atomic.fmin" || name == "atomic.fmax")
        table.whole("llvm.amdgcn.image.atomic." + name.substr(name.size() - 3) + ".flt." +
                        std::string(kind.name),
                    meaning, variant);
      table.whole(("llvm.amdgcn.image." + name).append(".").append(kind.name), meaning, variant++);
    }
  }
}

} // namespace

void addGraphicsOperations(OperationTable& table) {
  table.family("Exports, images and formats (operands only)");
  table.whole("llvm.amdgcn.exp", exportValues);
  table.whole("llvm.amdgcn.exp.compr", exportValues, 1);
  table.whole("llvm.amdgcn.exp.row", exportValues, 2);
  for (const std::string_view form : {"raw", "raw.ptr", "struct", "struct.ptr"}) {
    const std::string prefix = "llvm.amdgcn." + std::string(form);
    table.whole(prefix + ".buffer.load.format", loadFormat, form.starts_with("struct"));
    table.whole(prefix + ".buffer.store.format", storeFormat, form.starts_with("struct"));
    table.whole(prefix + ".tbuffer.load", loadTyped, form.starts_with("struct"));
    table.whole(prefix + ".tbuffer.store", storeTyped, form.starts_with("struct"));
  }
  addImages(table);
}

} // namespace wavecheck::ir
