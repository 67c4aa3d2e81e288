#pragma once

#include "semantics/state/buffer.h"
#include "support/generation.h"

#include <optional>

/// Exports, images, formats, rays and messages. What these units compute is not modelled; that they are given
/// the right operands is. A request reads as a function of all its operands, and what it writes goes to a
/// place that is a function of them, in a part of private memory that no pointer reaches.
namespace wavecheck {

constexpr uint32_t unitOutputStart = 0xe000'0000;
constexpr uint32_t unitOutputMask = 0xff00'0000;

/// Whether the form of a private address shows that it is one of those places.
bool isUnitOutput(Term address);

class UnitRequest {
public:
  /// `guard` holds in the lanes that make the request.
  UnitRequest(Effects& effects, Term guard, std::string_view operation);

  /// Adds an operand: whole words, or a number.
  UnitRequest& with(Term words);
  UnitRequest& with(uint32_t number);

  /// Says that making the request twice is not the same as making it once.
  UnitRequest& madeOnce(Rigour rigour);

  /// One channel of the answer, of 16 or 32 bits.
  Term read(unsigned channel, unsigned width) const;
  /// So many 32-bit channels of the answer.
  Term readWords(unsigned first, unsigned count) const;
  void write(unsigned channel, Term bits, Term poison = {}) const;
  /// Makes a request that changes the unit's state, and gives so many words of its answer.
  Term exchange(unsigned words);

private:
  Term keyOf(unsigned channel, unsigned width) const;

  Effects* effects_;
  Term guard_;
  Term key_;
  std::optional<Rigour> rigour_;
};

/// A request that a whole wave makes once. It counts as one by each lane of `guard`.
UnitRequest requestByWave(Effects& effects, Term guard, std::string_view operation);

constexpr uint32_t realTimeMessage = 0x83;
/// Throws Unsupported unless s_sendmsg changes nothing in the wave by that message.
void requireHarmlessMessage(uint64_t message, Generation generation);

/// The operations of global wave sync, by what follows `ds_gws_` in their mnemonics.
struct WaveSynchronisation {
  std::string_view name;
  bool takesValue;
};
constexpr WaveSynchronisation waveSynchronisations[] = {{"init", true},    {"barrier", true},
                                                        {"sema_br", true}, {"sema_v", false},
                                                        {"sema_p", false}, {"sema_release_all", false}};

/// GDS is modelled as a stretch of global memory. This is the address of a 32-bit offset in it.
Term gdsAddress(Term offset);

/// What tells whether a buffer load with `tfe` failed.
Term statusOf(Effects& effects, const BufferAccess& access);

/// The channel that tells whether an image access failed.
constexpr unsigned statusChannel = 64;

/// The channels that an image operation moves, in the order of its data. A gather reads one channel of four
/// texels.
std::vector<unsigned> channelsOf(unsigned dmask, bool gathers);

/// A store writes all four channels of a texel. This says, for each, which of the store's values it gets, or
/// none for a zero. From GFX12, the channels that `channels` leaves out get the first (RDNA 3 10.1; RDNA
/// 4 10.1).
std::vector<std::optional<unsigned>> valuesStored(Effects& effects, llvm::ArrayRef<unsigned> channels,
                                                  Generation generation);

/// The image operations, by what follows `image_` in their mnemonics.
std::vector<std::string> imageReads();
std::vector<std::string> imageWrites();
std::vector<std::string> imageAtomics();

/// Without a level of detail or gradients among its operands, an operation takes them from the other lanes of
/// its quad.
bool takesGradientsFromQuad(std::string_view operation);

/// The kinds of image by their names in intrinsics, in the order of the `dim` field.
struct ImageKind {
  std::string_view name;
  std::string_view dimModifier;
  bool isArray; ///< All that an instruction says of the kind before GFX10.
  unsigned coordinates;
  unsigned gradients; ///< In each of the two directions.
};
llvm::ArrayRef<ImageKind> imageKinds();

/// The bits that count in each word of an image address. 16-bit coordinates go two to a word, and so do the
/// 16-bit gradients of each direction.
std::vector<uint32_t> addressMasks(std::string_view operation, const ImageKind& kind, bool shortCoordinates,
                                   bool shortGradients);

/// An address of 32-bit parts, with every NaN among its floats made the same. The source may choose a NaN's
/// bits, and a different texel for each choice would leave nothing to compare.
Term withOneNaN(std::string_view operation, Term address);

/// image_msaa_load reads one channel of this many samples, as so many plain loads would.
constexpr unsigned samplesPerLoad = 4;
/// An address of a multisampled image, `steps` samples further on. Throws Unsupported for any other image.
Term laterSample(Term address, const ImageKind& kind, bool shortCoordinates, unsigned steps);
/// The channel that image_msaa_load reads.
unsigned onlyChannelOf(unsigned dmask, Effects& effects);

/// Those bits of a 16-bit address of `words` words on GFX9, where the kind comes from the image's descriptor.
/// If that kind has no such address, they are the bits that count for every kind that has.
Term addressMaskByDescriptor(std::string_view operation, size_t words, Term descriptor);

} // namespace wavecheck
