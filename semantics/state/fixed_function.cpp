#include "semantics/state/fixed_function.h"

#include "semantics/term/floats.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck {
namespace {

constexpr ImageKind kinds[] = {
    {"1d", "1D", false, 1, 1},           {"2d", "2D", false, 2, 2},
    {"3d", "3D", false, 3, 3},           {"cube", "CUBE", true, 3, 2},
    {"1darray", "1D_ARRAY", true, 2, 1}, {"2darray", "2D_ARRAY", true, 3, 2},
    {"2dmsaa", "2D_MSAA", false, 3, 0},  {"2darraymsaa", "2D_MSAA_ARRAY", true, 4, 0},
};

/// Each lane counts its exchanges, from any number, so that two equal requests get different answers. The
/// count lies above every place that a request writes.
Term takeTurn(Effects& effects, Term guard) {
  const Access count{.space = Space::Private,
                     .address = guard.graph().constant(32, unitOutputStart | 1U << 23),
                     .bytes = 4,
                     .guard = guard};
  const Term turn = effects.load(count).bits;
  effects.store(count, {turn + 1});
  return turn;
}

} // namespace

bool isUnitOutput(Term address) {
  const Node& node = address.node();
  return ((node.knownOnes | node.knownZeros) & unitOutputMask) == unitOutputMask &&
         (node.knownOnes & unitOutputMask) == unitOutputStart;
}

UnitRequest::UnitRequest(Effects& effects, Term guard, std::string_view operation)
    : effects_(&effects), guard_(guard), key_(guard.graph().constant(32, llvm::xxh3_64bits(operation))) {
  effects.assume("unit-operands");
}

UnitRequest& UnitRequest::with(Term words) {
  for (unsigned low = 0; low < words.width(); low += 32)
    key_ = mix(key_, extract(words, low, 32));
  return *this;
}

UnitRequest& UnitRequest::with(uint32_t number) { return with(key_.like(number)); }

UnitRequest& UnitRequest::madeOnce(Rigour rigour) {
  rigour_ = rigour;
  return *this;
}

Term UnitRequest::keyOf(unsigned channel, unsigned width) const {
  return mix(key_, key_.like(channel << 8 | width));
}

Term UnitRequest::read(unsigned channel, unsigned width) const {
  const Term key = keyOf(channel, width), epoch = effects_->epoch();
  return trunc(epoch ? mix(key, epoch) : key, width);
}

Term UnitRequest::readWords(unsigned first, unsigned count) const {
  std::vector<Term> words;
  words.reserve(count);
  for (unsigned word = 0; word < count; ++word)
    words.push_back(read(first + word, 32));
  return join(words);
}

Term UnitRequest::exchange(unsigned words) {
  // Only requestByWave has set this so early.
  const bool isByWave = rigour_.has_value();
  with(words).madeOnce(Rigour::Volatile).write(0, key_.like(0));
  const Term turn = takeTurn(*effects_, guard_);
  return UnitRequest(*this).with(isByWave ? readFirstLane(turn, ballot(guard_)) : turn).readWords(0, words);
}

void UnitRequest::write(unsigned channel, Term bits, Term poison) const {
  Graph& graph = bits.graph();
  Term key = keyOf(channel, bits.width());
  Term place = join({graph.constant(3, 0), trunc(key, 20), graph.constant(9, unitOutputStart >> 23)});
  const unsigned bytes = bits.width() / 8;
  // The place holds only part of the key, so the whole is written beside the value.
  effects_->store({.space = Space::Private,
                   .address = place,
                   .bytes = 4 + bytes,
                   .guard = guard_,
                   .isVolatile = rigour_.has_value(),
                   .rigour = rigour_.value_or(Rigour::Volatile)},
                  {concat(bits, key), poison ? concat(sext(poison, bytes), graph.constant(4, 0)) : Term()});
}

UnitRequest requestByWave(Effects& effects, Term guard, std::string_view operation) {
  effects.assume("messages-by-lane");
  return UnitRequest(effects, guard, operation).madeOnce(Rigour::Volatile);
}

void requireHarmlessMessage(uint64_t message, Generation generation) {
  constexpr uint64_t interrupt = 1, geometry = 2, geometryDone = 3, orderedPixelsDone = 7, allocation = 9;
  const bool isOld = generation < Generation::Gfx11;
  const uint64_t kind = isOld && message <= 0x3ff ? message & 15 : message;
  if (!llvm::is_contained({interrupt, geometry, allocation}, kind) &&
      !(isOld && (kind == geometryDone || kind == orderedPixelsDone)))
    throw Unsupported("message " + std::to_string(message));
}

bool takesGradientsFromQuad(std::string_view operation) {
  const llvm::StringRef name = operation;
  return (name.starts_with("sample") || name.starts_with("gather") || name == "get_lod") &&
         llvm::none_of(llvm::split(name, '_'),
                       [](llvm::StringRef part) { return llvm::is_contained({"l", "lz", "d", "cd"}, part); });
}

Term gdsAddress(Term offset) {
  constexpr int64_t start = 0x7d00'0000'0000;
  return zext(offset, 64) + start;
}

Term statusOf(Effects& effects, const BufferAccess& access) {
  UnitRequest request(effects, access.guard, "buffer status");
  request.with(access.descriptor).with(access.offset).with(access.scalarOffset);
  return (access.index ? request.with(access.index) : request).read(statusChannel, 32);
}

std::vector<std::optional<unsigned>> valuesStored(Effects& effects, llvm::ArrayRef<unsigned> channels,
                                                  Generation generation) {
  if (channels.empty())
    return {};
  if (channels.size() < 4)
    effects.assume("missing-channels");
  std::vector<std::optional<unsigned>> values(4, generation >= Generation::Gfx12 ? std::optional(0U)
                                                                                 : std::nullopt);
  for (const auto [index, channel] : llvm::enumerate(channels))
    values[channel] = index;
  return values;
}

std::vector<unsigned> channelsOf(unsigned dmask, bool gathers) {
  if (dmask > 15)
    throw Unsupported("channel mask over four bits");
  std::vector<unsigned> channels;
  for (unsigned index = 0; index < 4; ++index)
    if (gathers || (dmask >> index & 1) != 0)
      channels.push_back(gathers ? dmask << 2 | index : index);
  return channels;
}

std::vector<std::string> imageReads() {
  std::vector<std::string> names = {"load", "load_mip", "get_resinfo", "get_lod", "msaa_load_x"};
  for (const std::string_view compare : {"", "_c"})
    for (const std::string_view detail :
         {"", "_cl", "_l", "_lz", "_b", "_b_cl", "_d", "_d_cl", "_cd", "_cd_cl"})
      for (const std::string_view offset : {"", "_o"}) {
        const std::string ending = std::string(compare).append(detail).append(offset);
        names.push_back("sample" + ending);
        if (detail.find('d') == std::string_view::npos)
          names.push_back("gather4" + ending);
      }
  return names;
}

std::vector<std::string> imageWrites() { return {"store", "store_mip"}; }

std::vector<std::string> imageAtomics() {
  std::vector<std::string> names;
  for (const char* name : {"swap", "cmpswap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or",
                           "xor", "inc", "dec", "fmin", "fmax", "add_flt", "pk_add_f16", "pk_add_bf16"})
    names.push_back(std::string("atomic_") + name);
  return names;
}

llvm::ArrayRef<ImageKind> imageKinds() { return kinds; }

std::vector<uint32_t> addressMasks(std::string_view operation, const ImageKind& kind, bool shortCoordinates,
                                   bool shortGradients) {
  const auto has = [&](llvm::StringRef part) {
    return llvm::is_contained(llvm::split(operation, '_'), part);
  };
  std::vector<uint32_t> masks;
  const auto add = [&](unsigned count, bool isShort) {
    masks.insert(masks.end(), isShort ? count / 2 : count, UINT32_MAX);
    if (isShort && count % 2 == 1)
      masks.push_back(UINT16_MAX);
  };
  add(has("o"), false);
  add(has("b"), shortCoordinates);
  add(has("c"), false);
  for (int direction = 0; direction < 2 && (has("d") || has("cd")); ++direction)
    add(kind.gradients, shortGradients);
  add(has("resinfo") ? 1 : kind.coordinates + (has("l") || has("cl") || has("mip")), shortCoordinates);
  return masks;
}

Term withOneNaN(std::string_view operation, Term address) {
  if (!operation.starts_with("sample") && !operation.starts_with("gather") && operation != "get_lod")
    return address;
  std::vector<Term> words;
  for (unsigned low = 0; low < address.width(); low += 32) {
    const Term word = extract(address, low, 32);
    const bool isOffset = low == 0 && operation.ends_with("_o");
    words.push_back(isOffset ? word
                             : withNaN({word}, word.like(int64_t(canonicalNaNBits(Format::Single)))).bits);
  }
  return join(words);
}

Term laterSample(Term address, const ImageKind& kind, bool shortCoordinates, unsigned steps) {
  const unsigned width = shortCoordinates ? 16 : 32, low = (kind.coordinates - 1) * width;
  if (!kind.name.ends_with("msaa") || low + width > address.width())
    throw Unsupported("load of samples from an image that has none");
  return insert(address, low, extract(address, low, width) + steps);
}

unsigned onlyChannelOf(unsigned dmask, Effects& effects) {
  const std::vector<unsigned> channels = channelsOf(dmask, false);
  if (channels.size() != 1)
    throw Unsupported("load of samples of other than one channel");
  effects.assume("msaa-samples");
  return channels.front();
}

Term addressMaskByDescriptor(std::string_view operation, size_t words, Term descriptor) {
  Graph& graph = descriptor.graph();
  Term common = graph.constant(llvm::APInt::getAllOnes(32 * words));
  Term stated = common.like(0);
  for (size_t kind = 0; kind < std::size(kinds); ++kind) {
    std::vector<Term> masks;
    for (const uint32_t mask : addressMasks(operation, kinds[kind], true, true))
      masks.push_back(graph.constant(32, mask));
    if (masks.size() != words)
      continue;
    common = common & join(masks);
    stated = ite(eq(extract(descriptor, 124, 3), int64_t(kind)), join(masks), stated);
  }
  return common | stated;
}

} // namespace wavecheck
