wavecheck_library(codegen process)
set_property(SOURCE compile/compiler.cpp compile/optimizer.cpp
             PROPERTY COMPILE_DEFINITIONS WAVECHECK_LINKED_LLC="${LLVM_TOOLS_BINARY_DIR}/llc")
