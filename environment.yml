# What wavecheck and its tests are built with where apt has no LLVM 22. See docs/using/building.md.
name: wavecheck
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
  - lld=22
  - llvm-tools=22
  - llvmdev=22
  - cmake>=3.25
  - ninja
  - libz3
  - zlib
  - zstd
  - benchmark
  - gmock
  - gtest
  - libxml2
