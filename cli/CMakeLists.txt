wavecheck_library(cli fuzzers reports verify superopt)
set_property(SOURCE dispatch.cpp PROPERTY COMPILE_DEFINITIONS WAVECHECK_VERSION="${PROJECT_VERSION}")

add_executable(wavecheck main.cpp)
target_link_libraries(wavecheck PRIVATE wavecheck_cli)
install(TARGETS wavecheck)
