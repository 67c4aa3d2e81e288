wavecheck_library(ir state codegen)
