#pragma once

#include "semantics/term/term.h"

#include <array>
#include <optional>
#include <vector>

namespace wavecheck {

/// A number for each of X, Y and Z.
using Axes = std::array<uint32_t, 3>;

constexpr uint32_t largestGroup = 1024;
constexpr std::array<const char*, 3> axisNames = {"x", "y", "z"};

inline uint64_t volumeOf(const Axes& size) { return uint64_t{size[0]} * size[1] * size[2]; }

/// The ways in which a kernel may be launched, and the inputs that follow from the launch.
struct GroupLaunch {
  uint32_t leastItems = 1;
  uint32_t mostItems = largestGroup;
  std::optional<Axes> size; ///< Of every work-group, if only one is allowed.
  Axes mostGroups{UINT32_MAX, UINT32_MAX, UINT32_MAX};
  std::optional<Axes> groups; ///< Their number, if the user gave it.
  uint32_t ldsEnd = 1 << 16;  ///< No LDS is allocated from here on.

  enum class Field : uint8_t {
    ItemId,
    WaveIndex,
    GroupId,
    GroupSize,
    GroupCount,
    GridSize, ///< In work-items.
    Dimensions,
    Zero, ///< OpenCL's global offset, and the size of a last, partial work-group.
  };
  struct Input {
    Term variable;
    Field field = Field::Zero;
    unsigned axis = 0;
  };
  std::vector<Input> inputs;
};

} // namespace wavecheck
