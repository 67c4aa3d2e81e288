#pragma once

// What a module of LLVM 22 is given, to say what only a later release's IR can.
namespace wavecheck {

/// A function attribute: the function's integers stand for byte types.
constexpr const char* byteTypesAttribute = "wavecheck-byte-types";

/// A parameter attribute: the N of `dead_on_return(N)`.
constexpr const char* deadBytesAttribute = "wavecheck-dead-bytes";

/// Metadata for the fast-math flags that bear on the result of `sitofp` and `uitofp`.
constexpr const char* nszMetadata = "wavecheck.nsz";
constexpr const char* ninfMetadata = "wavecheck.ninf";

} // namespace wavecheck
