find_library(Z3_LIBRARY z3 REQUIRED)
wavecheck_library(solver term)
target_link_libraries(wavecheck_solver INTERFACE ${Z3_LIBRARY})
