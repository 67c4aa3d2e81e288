wavecheck_library(codegen process)
